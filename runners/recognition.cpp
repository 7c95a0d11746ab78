#include "runners/recognition.hpp"

#include <numeric>

#include "runners/jest/package_script.hpp"
#include "runners/table.hpp"
#include "util/regex.hpp"

namespace deflake::runners {
namespace {

// A launcher starts another program on this machine with our environment and files, which `docker run` would not.
bool is_launcher(std::string_view word) {
  static const RE2 launcher{
      R"(^(?:(?:python|pypy)[\d.]*|coverage|uv|poetry|pipenv|pdm|hatch|pixi|conda|micromamba|npx|pnpm)"
      R"(|yarn|bunx|node|env|time|timeout|nice|xvfb-run|cargo|cargo-nextest|py|uvx|bundle|ruby|php[\d.]*)$)"};
  return finds(launcher, program_name(word));
}

bool is_wrapper(std::string_view word) {
  return is_among(program_name(word), {"tox", "nox", "make", "gmake", "rake", "composer"});
}

// The words that may start a program. No variable or value of a launcher's does, nor a wrapper's task.
std::vector<std::size_t> words_to_search(const Words& words) {
  std::vector<std::size_t> found{0};
  if (!is_launcher(words.front())) return found;
  static const RE2 setting{R"(^[\w-]+=)"};
  for (std::size_t index = 1; index < words.size() && !is_wrapper(words[found.back()]); ++index) {
    const bool is_value =
        is_among(words[index - 1], {"--with", "--group", "--extra", "--name", "--env", "--environment", "-e", "-n"});
    if (!is_value && !finds(setting, words[index])) found.push_back(index);
  }
  return found;
}

// Options may stand before a subcommand, as in `cargo +nightly test`. One that is itself an option may stand anywhere.
std::size_t find_subcommand(const Words& words, std::size_t program, std::string_view subcommand) {
  for (auto index = program + 1; index < words.size(); ++index) {
    if (words[index] == subcommand) return index;
    if (!subcommand.starts_with('-') && !words[index].starts_with("--") && !words[index].starts_with('+')) break;
  }
  return unseen;
}

std::size_t find_among(const Runner& runner, const Words& words, const std::vector<std::size_t>& places) {
  for (const auto index : places) {
    for (const auto entry : runner.programs) {
      const auto parts = split(entry, " ");
      if (parts.front() != program_name(words[index])) continue;
      if (const auto word = parts.size() == 1 ? index : find_subcommand(words, index, parts.back()); word != unseen)
        return word;
    }
  }
  return unseen;
}

std::size_t find_by_name(const Runner& runner, const Words& words) {
  return find_among(runner, words, words_to_search(words));
}

std::size_t find_word(const Runner& runner, const Words& words, const Machine& machine) {
  // `npm test` is as good as the runner where its script is nothing else. A script's name says nothing.
  if (const auto script = package_script(words, machine)) {
    const auto own = runner.runtime.program == node_runtime.program ? script->plain_words() : Words{};
    return own.empty() || find_by_name(runner, own) == unseen ? unseen : script->word;
  }
  if (runner.is_program == nullptr) return find_by_name(runner, words);
  for (const auto index : words_to_search(words)) {
    if ((index == 0 || base_name(words[index]) != words[index]) && runner.is_program(words[index], machine))
      return index;
  }
  return unseen;
}

bool has_program_before(const Words& words, const Recognised& found, const Machine& machine) {
  if (!is_launcher(words.front())) return false;
  return std::ranges::any_of(std::span{words}.first(found.word), [&](const std::string& word) {
    const auto is_it = [&](std::string_view entry) { return entry.substr(0, entry.find(' ')) == program_name(word); };
    return !is_launcher(word) && std::ranges::none_of(found.runner->programs, is_it) &&
           !(machine.first_line_of(word) + machine.first_line_of("node_modules/.bin/" + word)).empty();
  });
}

}  // namespace

Result<Recognised> recognise(const Words& words, std::string_view name, const Machine& machine) {
  if (name == "none") return Recognised{};
  // A name is surer than a program's content, and quicker to check.
  for (const auto& runner : all()) {
    if (!name.empty() || runner.is_program != nullptr) continue;
    if (const auto word = find_word(runner, words, machine); word != unseen) return Recognised{&runner, word};
  }
  for (const auto& runner : all()) {
    if (!name.empty() && name != runner.name && name != runner.alias) continue;
    const auto word = find_word(runner, words, machine);
    if (!name.empty() || word != unseen) return Recognised{&runner, word};
  }
  if (name.empty()) return Recognised{};
  return fail(Errc::malformed, "--runner must be one of {} or none, not {}", names(), quote(name));
}

bool installs_packages(std::string_view command) {
  static const RE2 installing{
      R"(\b(?:pip[3x]?|uv|poetry|pdm|pipenv|conda|micromamba|pixi|session|npm|yarn|pnpm|bundle|gem|composer|cargo|go|tool)"
      R"(|apt|apt-get|brew)[)}]?(?: +-\S+)*[ .]+(?:install|add|sync|create|update|require)\b)"};
  return finds(installing, command);
}

std::vector<const Runner*> runners_named_in(std::string_view text) {
  const auto lower = replace_all(to_lower(text), "\\\n", " ");  // So that $(PYTEST) counts.
  Words words;
  for (const auto command : split(lower, "\n;&|")) {
    if (installs_packages(command)) continue;
    for (const auto word : split(command, " \t\r()[]{}$@,\"'")) words.emplace_back(word);
  }
  std::vector<std::size_t> places(words.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<const Runner*> found;
  for (const auto& runner : all()) {
    if (find_among(runner, words, places) != unseen) found.push_back(&runner);
  }
  return found;
}

std::string_view program_name(std::string_view word) {
  const auto name = base_name(word);
  const auto dot = std::min(name.rfind('.'), name.size());
  return is_among(to_lower(name.substr(dot)), {".exe", ".cmd", ".bat"}) ? name.substr(0, dot) : name;
}

std::size_t word_of_wrapper(const Words& words) {
  const auto last = words_to_search(words).back();
  return is_wrapper(words[last]) ? last : unseen;
}

bool is_wrapped(const Words& words, const Recognised& found, const Machine& machine) {
  if (found.word == unseen) return false;
  const auto script = package_script(words, machine);
  if (!script) return has_program_before(words, found, machine);
  const auto own = script->plain_words();
  return has_program_before(own, {found.runner, find_by_name(*found.runner, own)}, machine);
}

bool has_option(const Words& words, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    const auto equals = std::min(word.find('='), word.size());
    return is_among(word.substr(0, equals), options) && !is_among(word.substr(equals), {"=0", "=false"});
  });
}

}  // namespace deflake::runners
