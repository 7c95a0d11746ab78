#include "client/adapters/adapter.hpp"

#include <algorithm>
#include <fstream>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

// These start another program on this machine with our environment and files, which `docker run` would not.
bool is_launcher(std::string_view word) {
  static const RE2 launcher{
      R"(^(?:(?:python|pypy)[\d.]*|coverage|uv|poetry|pipenv|pdm|hatch|pixi|conda|micromamba|npx|pnpm)"
      R"(|yarn|bunx|node|env|time|timeout|nice|xvfb-run|cargo)$)"};
  return finds(launcher, base_name(word));
}

// Every GoogleTest program holds its flags' names, or the name of the library that does.
bool is_gtest_program(const std::string& word) {
  constexpr std::size_t overlap = 32;
  std::ifstream file{find_program(word), std::ios::binary};
  std::string block(1 << 20, '\0');
  for (bool first = true;
       file.read(block.data() + overlap, static_cast<std::streamsize>(block.size() - overlap)) || file.gcount() > 0;
       first = false) {
    const std::string_view text{block.data(), overlap + file.gcount()};
    if (first && text.substr(overlap).starts_with("#!")) return false;
    // Spelled in two parts, or this very program would look like one.
    static const auto sign = std::string{"TEST_PREMATURE"}.append("_EXIT_FILE");
    if (contains(text, sign) || contains(text, std::string{"libgtest"}.append(".so")))
      return !is_among(base_name(word), {"ctest", "cmake", "bazel"});
    std::copy(text.end() - overlap, text.end(), block.begin());
  }
  return false;
}

}  // namespace

std::span<const Adapter> adapters() {
  constexpr Runtime python{"py", "python3", "--version", R"(Python (\d+\.\d+))"};
  constexpr Runtime go{"go", "go", "version", R"(go(\d+\.\d+))"};
  constexpr Runtime node{"node", "node", "--version", R"(v(\d+))"};
  constexpr Runtime rust{"rust", "rustc", "--version", R"(rustc (\d+\.\d+))"};
  constexpr Runtime java{"java", "java", "-version", R"(version "(?:1\.)?(\d+))"};
  static const std::vector<Adapter> table{
      {Runner::pytest, {"pytest", "py.test", "pytest-3"}, "", plan_pytest, python, {"pytest", "unittest"}, {}, true},
      {Runner::ctest, {"ctest"}, "", plan_ctest, {}, {}, {"--stop-on-failure"}},
      {Runner::go, {"go"}, "test", plan_go, go, {"go test", "gotestsum"}, {"-failfast", "--failfast"}, true},
      {Runner::jest, {"jest", "jest.js"}, "", plan_jest, node, {"Jest", "Mocha", "node:test"}, {"--bail", "-b"}},
      {Runner::vitest, {"vitest", "vitest.mjs"}, "", plan_vitest, node, {"Vitest"}, {}},
      {Runner::playwright,
       {"playwright"},
       "test",
       plan_playwright,
       node,
       {"Playwright"},
       {"-x", "--max-failures"},
       true},
      {Runner::nextest, {"nextest"}, "run", plan_nextest, rust, {"nextest"}, {}},
      {Runner::maven, {"mvn", "mvnw"}, "", plan_maven, java, {"Surefire"}, {}, false, true},
      {Runner::gradle, {"gradle", "gradlew"}, "", plan_gradle, java, {"Gradle"}, {}, false, true},
      {Runner::gtest, {}, "", plan_gtest, {}, {}, {"--gtest_fail_fast"}},
  };
  return table;
}

std::optional<std::size_t> find_runner_word(const Adapter& adapter, const Words& words) {
  const bool launched = is_launcher(words.front()) || base_name(words.front()) == "cargo-nextest";
  for (std::size_t index = 0; index < (launched ? words.size() : 1); ++index) {
    if (adapter.runner == Runner::gtest && (index == 0 || contains(words[index], "/")) &&
        is_gtest_program(words[index]))
      return index;
    if (std::ranges::count(adapter.programs, base_name(words[index])) == 0) continue;
    if (adapter.subcommand.empty()) return index;
    if (index + 1 < words.size() && words[index + 1] == adapter.subcommand) return index + 1;
  }
  return std::nullopt;
}

Editor::Editor(const Task& task)
    : launch{task.words}, task_{task}, first_{task.runner_word == unseen ? task.words.size() : task.runner_word + 1} {
  // npm keeps the options that follow a script's name for itself.
  if (task.runner_word == unseen && base_name(task.words.front()) == "npm" &&
      std::ranges::count(task.words, "--") == 0) {
    launch.words.emplace_back("--");
    ++first_;
  }
}

Words Editor::take(std::initializer_list<std::string_view> names) {
  auto& words = launch.words;
  Words values;
  for (auto word = words.begin() + static_cast<std::ptrdiff_t>(first_); word != words.end() && *word != "--";) {
    const auto equals = word->find('=');
    if (!is_among(std::string_view{*word}.substr(0, equals), names)) {
      ++word;
      continue;
    }
    const bool apart = equals == std::string::npos && word + 1 != words.end();
    values.push_back(apart ? word[1] : word->substr(equals + 1));
    word = words.erase(word, word + (apart ? 2 : 1));
  }
  return values;
}

void Editor::add(const Words& words) {
  auto& all = launch.words;
  all.insert(std::find(all.begin() + static_cast<std::ptrdiff_t>(first_), all.end(), "--"), words.begin(), words.end());
}

std::string Editor::write(const std::string& name, std::string_view content) const {
  const auto path = task_.scratch / name;
  if (!write_bytes(path, content)) throw std::runtime_error{"cannot write " + path.string()};
  return path;
}

std::string Editor::report(const std::string& name) { return plan.reports.emplace_back(task_.scratch / name); }

Plan Editor::finish() {
  plan.launches = {std::move(launch)};
  return std::move(plan);
}

}  // namespace deflake::cli
