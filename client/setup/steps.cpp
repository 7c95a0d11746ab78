#include "client/setup/steps.hpp"

#include "client/setup/shell.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

bool holds_script(std::string_view key) { return is_among(key, {"run", "script", "command", "commands", "bash"}); }

// The commands on this line, unless it continues another.
std::string_view script_at(const Lines& lines, std::size_t at) {
  static const RE2 of_jenkins{R"re(\bsh[ (] *(?:script: *)?(?:'([^']+)'|"([^"]+)"))re"};
  if (trim(lines[at]).starts_with("//")) return "";
  const bool is_yaml = !lines.key(at).empty() || holds_script(lines.key(lines.parent(at)));
  if (const auto found = is_yaml ? std::nullopt : groups<2>(of_jenkins, lines[at]))
    return found->at(found->front().empty() ? 1 : 0);
  const auto first = first_line_of_script(lines, at);
  const bool is_listed = lines.key(first).empty() && lines.is_item(first);
  if (!holds_script(lines.key(is_listed ? lines.parent(first) : first))) return "";
  if (first == at) return lines.value(at);
  if (lines[at - 1].ends_with('\\')) return "";
  if (lines.value(first).starts_with('|'))
    return shell::ends_in_text(join(lines.edited(first + 1, at), "\n")) ? "" : trim(lines[at]);
  return lines.key(at).empty() && at == first + 1 ? lines.value(at) : "";
}

}  // namespace

std::size_t first_line_of_script(const Lines& lines, std::size_t at) {
  for (auto around = lines.parent(at); around != Lines::none; around = lines.parent(around)) {
    // An item's later keys stand in its first line too.
    const bool is_own_key =
        lines.is_item(around) && !lines.key(around).empty() && lines.indent(at) == lines.indent_within(around);
    if (is_own_key) break;
    if (lines.value(around).starts_with('|') || lines.value(around).starts_with('>')) return around;
  }
  const bool is_below_key = lines.key(at).empty() && !lines.is_item(at) && holds_script(lines.key(lines.parent(at)));
  return is_below_key ? lines.parent(at) : at;
}

std::vector<TestStep> find_test_steps(const Lines& lines, const runners::Words& wanted,
                                      const runners::Machine& machine) {
  static const RE2 variable{R"(^\w+=)"};
  std::vector<TestStep> steps;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    auto script = script_at(lines, at);
    if (script.starts_with('"') || script.starts_with('\'')) script.remove_prefix(1);
    const auto column = [&](std::string_view part) { return static_cast<std::size_t>(part.data() - lines[at].data()); };
    for (const auto command : split(script, ";&|")) {
      const auto all = split(command.substr(std::min(command.find_first_not_of(" ("), command.size())), " \t'\")");
      const auto first = std::ranges::find_if(
          all, [](std::string_view word) { return !finds(variable, word) && !shell::is_keyword(word); });
      const runners::Words words{first, all.end()};
      const auto before = script.substr(0, column(command) - column(script));
      const bool is_quoted = std::ranges::count(before, '"') % 2 == 1 || std::ranges::count(before, '\'') % 2 == 1;
      if (words.empty() || is_quoted || script.starts_with('#')) continue;
      const auto* const runner = runner_of_step(words, machine);
      const bool is_wanted = words.size() >= wanted.size() && std::equal(wanted.begin(), wanted.end(), words.begin());
      if (!is_wanted || (wanted.empty() && runner == nullptr)) continue;
      steps.push_back({at, column(script), column(*first), {words, runner}});
      break;
    }
  }
  return steps;
}

}  // namespace deflake::client
