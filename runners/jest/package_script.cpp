#include "runners/jest/package_script.hpp"

#include <nlohmann/json.hpp>

#include "runners/recognition.hpp"

namespace deflake::runners {
namespace {

// Where the script's name is. An option of the package manager's own might choose other packages.
std::optional<std::size_t> word_of_script(const Words& words) {
  const auto manager = program_name(words.front());
  if (words.size() < 2 || !is_among(manager, {"npm", "pnpm", "yarn"})) return std::nullopt;
  const std::size_t word = is_among(words[1], {"run", "run-script"}) ? 2 : 1;
  if (word == words.size()) return std::nullopt;
  if (manager != "npm") return word;
  const bool has_options = word + 1 < words.size() && words[word + 1] != "--";
  return has_options || (word == 1 && words[1] != "test") ? std::nullopt : std::optional{word};
}

}  // namespace

Words PackageScript::plain_words() const {
  if (has_hooks || text.find_first_of(";&|<>`#(\n") != std::string::npos) return {};
  const auto all = split(text, " \t");
  const auto is_program = [](std::string_view one) { return one != "cross-env" && !contains(one, "="); };
  return {std::ranges::find_if(all, is_program), all.end()};
}

std::optional<PackageScript> package_script(const Words& words, const Machine& machine) {
  const auto word = word_of_script(words);
  if (!word) return std::nullopt;
  auto package = nlohmann::json::parse(machine.content_of("package.json"), nullptr, false);
  if (!package.is_object() || !package["scripts"].is_object()) return std::nullopt;
  auto& scripts = package["scripts"];
  const auto& name = words[*word];
  if (!scripts[name].is_string()) return std::nullopt;
  return PackageScript{scripts[name], *word, scripts.contains("pre" + name) || scripts.contains("post" + name)};
}

}  // namespace deflake::runners
