#include "runners/maven/poms.hpp"

#include <pugixml.hpp>

namespace deflake::runners::maven {
namespace {

Words texts_at(pugi::xml_node node, const char* path) {
  Words texts;
  for (const auto& found : node.select_nodes(path)) texts.emplace_back(trim(found.node().child_value()));
  return texts;
}

// One document that holds the POM in the working folder, and then its modules'.
void add_pom(pugi::xml_document& all, const std::filesystem::path& folder, const Machine& machine, int depth = 0) {
  pugi::xml_document pom;
  pom.load_string(machine.content_of((folder / "pom.xml").generic_string()).c_str());
  const auto project = pom.child("project");
  project ? all.append_copy(project) : all.append_child("unknown");
  for (const auto& module : texts_at(project, ".//modules/module | .//subprojects/subproject")) {
    if (depth < 8) add_pom(all, folder / module, machine, depth + 1);
  }
}

// Spring Boot's parent, which most projects have, leaves the choice of tests alone.
bool is_all_in_view(const pugi::xml_document& all) {
  auto known = texts_at(all, "project/artifactId");
  known.emplace_back("spring-boot-starter-parent");
  return !all.child("unknown") && std::ranges::all_of(texts_at(all, "project/parent/artifactId"), [&](const auto& id) {
    return std::ranges::count(known, id) > 0;
  });
}

// A pattern that names methods is also asked about JUnit 5's nested classes, which their outer class brings along.
Words with_nested_classes(Words patterns) {
  for (std::size_t index = 0, count = patterns.size(); index < count; ++index) {
    const auto outer = replace_all(replace_all(patterns[index], ".java", ""), ".class", "");
    if (!outer.ends_with('*')) patterns.push_back(outer + "$*");
  }
  return patterns;
}

}  // namespace

std::optional<std::string> chosen_classes(const Tester& tester, const Machine& machine) {
  pugi::xml_document all;
  add_pom(all, "", machine);
  const auto plugin = fmt::format("plugin[artifactId='maven-{}-plugin']", tester.name);
  const auto choices = fmt::format(
      "//{0}//configuration/*[contains(name(), 'cludes') or name()='test' or name()='suiteXmlFiles'] | "
      "//properties/*[name()='{1}' or (starts-with(name(), '{2}.') and contains(name(), 'cludes'))]",
      plugin, tester.property, tester.name);
  const auto for_all = fmt::format("project[1]/build//{}/configuration/*[self::includes or self::excludes]", plugin);
  if (!is_all_in_view(all) || all.select_nodes(choices.c_str()).size() != all.select_nodes(for_all.c_str()).size())
    return std::nullopt;

  auto patterns = texts_at(all, (for_all + "[self::includes]/*").c_str());
  if (patterns.empty()) {
    const auto usual = split(tester.usual_classes, ",");
    patterns.assign(usual.begin(), usual.end());
  }
  if (all.select_node("//artifactId[contains(., 'jupiter') or . = 'spring-boot-starter-test']"))
    patterns = with_nested_classes(patterns);
  for (const auto& excluded : texts_at(all, (for_all + "[self::excludes]/*").c_str()))
    patterns.push_back("!" + replace_all(excluded, ",", ",!"));
  const auto classes = join(patterns, ",");
  return contains(classes, "${") || contains(classes, "%regex") ? std::nullopt : std::optional{classes};
}

bool ends_with_surefire(const Machine& machine) {
  const auto pom = machine.content_of("pom.xml");
  const auto settings = pom + machine.content_of(".mvn/maven.config") + machine.variable("MAVEN_ARGS");
  const Words signs{"<parent", "<module>", "<subproject>", "<execution", "<extensions", "skipAfterFailureCount"};
  return !pom.empty() && std::ranges::none_of(signs, [&](const auto& sign) { return contains(settings, sign); });
}

}  // namespace deflake::runners::maven
