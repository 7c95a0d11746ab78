#include "runners/phpunit/dependencies.hpp"

#include <pugixml.hpp>

#include "util/regex.hpp"

namespace deflake::runners::phpunit {
namespace {

std::string method_of(std::string_view name) { return std::string{name.substr(0, name.find(' '))}; }

// The methods that a source's annotations and attributes name, by the method before which they stand.
std::map<std::string, std::set<std::string>> dependencies_in(const std::string& source) {
  static const RE2 mention{
      R"(function\s+(\w+)|@depends\s+(?:!?\w*[cC]lone\s+)?(?:\S+::)?(\w+)|\bDepends\w*\((?:[^,)]*,\s*)?['"]?([\w\\]+))"};
  std::map<std::string, std::set<std::string>> all;
  std::set<std::string> pending;
  re2::StringPiece rest{source};
  for (std::string method, annotated, attributed;
       RE2::FindAndConsume(&rest, mention, &method, &annotated, &attributed);) {
    method.empty() ? void(pending.insert(annotated + attributed)) : all[method].merge(std::exchange(pending, {}));
  }
  return all;
}

}  // namespace

std::vector<Test> with_dependencies(std::vector<Test> tests, const Machine& machine) {
  std::set<std::pair<std::string, std::string>> added;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const auto test = tests[index];
    auto all = dependencies_in(machine.content_of(test.file));
    for (const auto& method : all[method_of(test.name)]) {
      if (added.emplace(test.suite, method).second) tests.push_back({{}, test.suite, method, test.file});
    }
  }
  return tests;
}

std::vector<Test> without_dependants(std::vector<Test> tests, const Machine& machine) {
  std::erase_if(tests, [&](const Test& test) {
    return std::ranges::any_of(dependencies_in(machine.content_of(test.file)),
                               [&](const auto& other) { return other.second.contains(method_of(test.name)); });
  });
  return tests;
}

void note_skipped_dependants(const std::string& report, std::span<const Test> left_out, const Machine& machine,
                             Account& account) {
  pugi::xml_document document;
  if (!contains(report, "<skipped") || !document.load_buffer(report.data(), report.size())) return;
  if (document.select_node("//testsuite[@file][.//failure or .//error][.//skipped]")) account.finished = false;
  std::set<std::string> failed;
  for (const auto& found : document.select_nodes("//testcase[failure or error]"))
    failed.insert(method_of(found.node().attribute("name").value()));
  std::map<std::string, decltype(dependencies_in(""))> by_file;
  for (const auto& found : document.select_nodes("//testcase[skipped]")) {
    const auto [file, is_new] = by_file.try_emplace(found.node().attribute("file").value());
    if (is_new) file->second = dependencies_in(machine.content_of(file->first));
    const auto name = method_of(found.node().attribute("name").value());
    for (const auto& needed : file->second[name]) {
      // One of another file may be a whole class.
      if (failed.contains(needed) || (!failed.empty() && !file->second.contains(needed))) account.finished = false;
      if (std::ranges::any_of(left_out, [&](const Test& test) { return method_of(test.name) == needed; }))
        account.problems.push_back(
            fmt::format("{} did not run, since it depends on {}, which was left out", name, needed));
    }
  }
}

}  // namespace deflake::runners::phpunit
