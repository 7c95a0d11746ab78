#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "util/regex.hpp"

namespace deflake::runners::nextest {
namespace {

std::string set_of(const Test& test) {
  return fmt::format("(binary_id(={}) & test(={}))", escaped(test.suite, R"(\),)"), escaped(test.name, R"(\),)"));
}

std::string only(std::span<const Test> tests) { return tests.empty() ? "none()" : join_tests(tests, set_of, "|"); }

std::string except(std::span<const Test> tests) {
  auto exact = plainly_named(tests);
  std::erase_if(exact, [](const Test& test) { return test.suite.empty(); });
  return "not (" + only(exact) + ")";
}

Result<std::string> skip_list(std::span<const Test> tests) { return as_argument("nextest", except(tests)); }

// The workspace's settings by their dotted keys. Ours are all plain values, so this much of TOML does.
class Config {
 public:
  Config(const Task& task, const Editor& command) : root_{root_of(task, command)} {
    static const RE2 table{R"(^\[+([^\]]+))"};
    static const RE2 entry{R"(^([\w.-]+) *= *(?:\{.*?\b(path|max-fail) *= *)?["']?([^"'#]*))"};
    const auto named = command.value_of({"--config-file"});
    const auto text = task.machine.content_of(named.empty() ? (root_ / ".config/nextest.toml").string() : named);
    std::string_view prefix;
    for (const auto line : split(text, "\n")) {
      if (const auto found = groups<1>(table, line)) prefix = found->front();
      if (const auto found = groups<3>(entry, line))
        values_[join_present({prefix, found->at(0), found->at(1)}, ".")] = trim(found->at(2));
    }
    profile_ = command.value_of({"-P", "--profile"});
    if (profile_.empty()) profile_ = command.variable("NEXTEST_PROFILE");
  }

  // The first of these keys that the profile has, or else inherits.
  std::string of_profile(std::initializer_list<std::string_view> keys) const {
    constexpr int deepest = 20;
    auto profile = profile_;
    for (int depth = 0; depth < deepest; ++depth) {
      for (const auto key : keys) {
        if (auto value = get(fmt::format("profile.{}.{}", profile, key)); !value.empty()) return value;
      }
      profile = get(fmt::format("profile.{}.inherits", profile), "default");
    }
    return "";
  }

  // Of any profile, since a script may choose one.
  Words reports() const {
    const auto store = root_ / get("store.dir", "target/nextest");
    Words patterns{(store / "*/*.xml").generic_string()};
    for (const auto& [key, value] : values_) {
      if (key.ends_with(".junit.path")) patterns.push_back((store / "*" / value).generic_string());
    }
    return patterns;
  }

 private:
  static std::filesystem::path root_of(const Task& task, const Editor& command) {
    if (auto remapped = command.value_of({"--workspace-remap"}); !remapped.empty()) return remapped;
    Words query{"cargo", "locate-project", "--workspace", "--message-format=plain"};
    if (const auto manifest = command.value_of({"--manifest-path"}); !manifest.empty())
      query.push_back("--manifest-path=" + manifest);
    return std::filesystem::path{task.machine.output_of(query).value_or("")}.parent_path();
  }

  std::string get(const std::string& key, const std::string& otherwise = "") const {
    return values_.contains(key) ? values_.at(key) : otherwise;
  }

  std::filesystem::path root_;
  std::string profile_;
  std::map<std::string, std::string> values_;
};

// By default nextest stops at the first failure, and each flake would then cost another launch. A user's choice stands.
// Returns whether every test will run.
bool go_past_failures(const Task& task, Editor& command, const Config& config) {
  const auto most = command.value_of({"--max-fail"});
  if (most == "all" || has_option(task.words, {"--no-fail-fast", "--nff"})) return true;
  if (has_option(task.words, {"--fail-fast", "--ff", "--max-fail", "--stress-count", "--stress-duration"}))
    return false;
  if (!is_among(config.of_profile({"fail-fast", "fail-fast.max-fail"}), {"", "false", "all"})) return false;
  command.add({"--no-fail-fast"});
  return true;
}

Result<Plan> select_tests(const Task& task, Editor& command) {
  const auto& selection = task.selection;
  const auto partition = command.value_of({"--partition"});
  if (selection.leaves_out_excused() && !partition.empty() && !partition.starts_with("hash:"))
    return fail(Errc::invalid, "a filter would move tests between partitions");
  // Filters add up, so ours would bring back what a script's own leaves out.
  if (selection.leaves_out_excused() && task.runner_word == unseen)
    return fail(Errc::invalid, "a script may have filters of its own");
  const auto own = command.take({"-E", "--filterset", "--filter-expr"});
  auto filter = selection.is_only() ? only(selection.tests) : except(selection.tests);
  if (selection.is_only()) command.take({"--partition"});
  if (selection.is_except() && !own.empty()) filter += fmt::format(" & (({}))", join(own, ") | ("));
  if (const auto fits = as_argument("nextest", filter); !fits) return fail(fits.error());
  command.add({"-E", filter});
  if (!selection.in_order) return command.finish();
  command.take({"-j", "--jobs", "--test-threads"});
  std::erase_if(command.launch.words, [](const auto& word) { return word.starts_with("-j"); });
  command.add({"--test-threads=1"});
  return command.finish();
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  const Config config{task, command};
  command.plan.account.finished = go_past_failures(task, command, config);
  command.plan.account.other_checks = !config.of_profile({"global-timeout"}).empty();
  // Where the workspace asks for a report, that wins over ours.
  (task.add_report ? command.plan.reports : command.plan.outputs) = config.reports();
  if (task.add_report) {
    const auto ours =
        fmt::format("[profile.default.junit]\npath = '{}'\n", command.report_of_each_launch("cargo", "nextest.xml"));
    command.add({"--tool-config-file", "deflake:" + command.write("nextest.toml", ours)});
  }
  return task.selection.is_all() ? command.finish() : select_tests(task, command);
}

}  // namespace

Runner runner() {
  return {.name = "nextest",
          .programs = {"nextest run"},
          .parent_program = "cargo",
          .producers = {"nextest"},
          .runtime = rust_runtime,
          .failure_codes = {100},
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"cargo", "nextest", "run"}};
}

}  // namespace deflake::runners::nextest
