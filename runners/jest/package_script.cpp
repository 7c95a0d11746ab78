#include "runners/jest/package_script.hpp"

#include <nlohmann/json.hpp>

#include "runners/recognition.hpp"

namespace deflake::runners {
namespace {

// Any other option of the package manager's own might choose other packages.
bool is_harmless(std::string_view option) { return is_among(option, {"-s", "--silent", "--if-present"}); }

// Where the script's name is.
std::optional<std::size_t> word_of_script(const Words& words) {
  const auto manager = program_name(words.front());
  if (!is_among(manager, {"npm", "pnpm", "yarn"})) return std::nullopt;
  const auto next = [&](Words::const_iterator word) { return std::find_if_not(word + 1, words.end(), is_harmless); };
  auto word = next(words.begin());
  const bool has_verb = word != words.end() && is_among(*word, {"run", "run-script"});
  if (has_verb) word = next(word);
  if (word == words.end()) return std::nullopt;
  const bool has_options = next(word) != words.end() && *next(word) != "--";
  if (manager == "npm" && (has_options || (!has_verb && !is_among(*word, {"test", "t"})))) return std::nullopt;
  return word - words.begin();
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
  const auto name = words[*word] == "t" && !scripts.contains("t") ? "test" : words[*word];
  if (!scripts[name].is_string()) return std::nullopt;
  return PackageScript{scripts[name], *word, scripts.contains("pre" + name) || scripts.contains("post" + name)};
}

}  // namespace deflake::runners
