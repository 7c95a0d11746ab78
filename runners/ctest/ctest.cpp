#include <sstream>

#include <pugixml.hpp>

#include "runners/ctest/presets.hpp"
#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "util/regex.hpp"

namespace deflake::runners::ctest {
namespace {

// Past about 30 KB, CTest cannot compile a pattern, and then goes on without it.
constexpr std::size_t longest_pattern = 20'000;

std::string pattern_of(std::span<const Test> tests) {
  const auto items = join_tests(
      tests, [](const Test& test) { return regex_literal(test.name); }, "|");
  return items.empty() ? "^$" : "^(" + items + ")$";
}

Result<std::string> skip_list(std::span<const Test> tests) {
  return as_argument("ctest", pattern_of(plainly_named(tests)), longest_pattern);
}

// Older versions ignore these options, and run everything.
bool reads_lists(const Task& task) {
  static const RE2 version{R"(version (\d+)\.(\d+))"};
  const auto program = task.runner_word == unseen ? "ctest" : task.words[task.runner_word];
  const auto output = task.machine.output_of({program, "--version"}).value_or("");
  const auto found = groups<2>(version, output);
  return found && std::pair{parse_integer(found->at(0)).value_or(0), parse_integer(found->at(1)).value_or(0)} >=
                      std::pair<std::int64_t, std::int64_t>{3, 29};
}

// Reads where CTest works, and whether it got through its tests. Many things besides a flag can stop it.
struct Progress {
  void operator()(std::string_view line, Account& account) {
    static const RE2 result{R"(^ *(?:\d+/(\d+))? +(?:Test|MemCheck) +#\d+: .*?(\(Disabled\) +[\d.]+ sec)?$)"};
    static const RE2 crashed{R"(#\d+: (.*?) \.+\*\*\*Exception: *([A-Za-z ]*))"};
    static const RE2 summary{R"(^\d+% tests passed.* out of (\d+))"};
    if (consume(line, "Test project ")) return begin(std::filesystem::path{line}, account);
    if (const auto found = groups<2>(result, line)) {
      if (planned == 0) planned = parse_integer(found->at(0)).value_or(0);
      disabled += found->at(1).empty() ? 0 : 1;
      left_some_out |= found->at(1).empty() && contains(line, "***Not Run");
      if (const auto crash = groups<2>(crashed, line)) account.crashes[std::string{crash->at(0)}] = trim(crash->at(1));
    }
    // The last one counts, since the output of a test may hold another.
    if (const auto found = groups<1>(summary, line))
      account.finished =
          planned > 0 && !left_some_out && parse_integer(found->front()).value_or(0) + disabled >= planned;
  }

  // A relative path of a report is taken from the build folder.
  void begin(const std::filesystem::path& folder, Account& account) const {
    if (!junit_file.empty()) account.reports.push_back((folder / junit_file).generic_string());
    for (const auto* name : {"Temporary/LastTest*.log", "Temporary/CTestCostData.txt", "TAG", "*/Test.xml"})
      account.outputs.push_back((folder / "Testing" / name).generic_string());
  }

  std::string junit_file;
  std::int64_t planned = 0;
  std::int64_t disabled = 0;
  bool left_some_out = false;  // As it does those whose fixture failed.
};

// An older CTest writes a crash like any other failure.
std::string with_crashes(std::string report, const Account& account) {
  pugi::xml_document document;
  if (account.crashes.empty() || !document.load_string(report.c_str())) return report;
  for (const auto test : document.child("testsuite").children("testcase")) {
    const auto crash = account.crashes.find(test.attribute("name").value());
    auto message = test.child("failure").attribute("message");
    if (crash != account.crashes.end() && *message.value() == '\0')
      message.set_value(("Exception: " + crash->second).c_str());
  }
  std::ostringstream amended;
  document.save(amended);
  return std::move(amended).str();
}

// Returns the user's own, if there is one.
std::string ask_for_report(Editor& command, const Preset& preset) {
  const auto given = command.take({"--output-junit"});
  auto own = given.empty() ? preset.junit_file : given.back();
  command.add({"--output-junit", own.empty() ? command.report_of_each_launch("ctest", "ctest.xml") : own});
  // When it is quiet, CTest does not name its folder.
  const auto folder = std::filesystem::current_path() / command.value_of({"--test-dir"});
  if (!own.empty() && command.value_of({"--preset"}).empty())
    command.plan.reports.push_back((folder / own).generic_string());
  return own;
}

// Numbers count the tests that the patterns leave, so they cannot stay beside ours.
void drop_other_choices(Editor& command, const Preset& preset) {
  command.take({"-R", "--tests-regex", "-I", "--tests-information"});
  std::erase_if(command.launch.words, [](auto& word) { return is_among(word, {"-U", "--union", "--rerun-failed"}); });
  if (preset.has_index) command.add({"-I", "1,,1"});
}

void run_one_at_a_time(Editor& command) {
  std::erase(command.launch.words, "--schedule-random");
  command.add({"-j1"});
}

Result<Plan> select_tests(const Task& task, Editor& command, const Preset& preset) {
  const auto& selection = task.selection;
  // Behind a script we cannot see the pattern that ours would replace.
  if (selection.leaves_out_excused() &&
      (preset.has_index || task.runner_word == unseen || has_option(task.words, {"-I", "--tests-information"})))
    return fail(Errc::invalid, "leaving tests out would change which others run");
  if (selection.is_only()) drop_other_choices(command, preset);
  if (selection.in_order) run_one_at_a_time(command);
  const auto pattern = as_argument("ctest", pattern_of(selection.tests), longest_pattern);
  if (!pattern) {
    if (!reads_lists(task))
      return fail(pattern.error().code, "{}. CTest 3.29 has no such limit", pattern.error().detail);
    const auto lines = lines_of_tests(selection.tests, [](const Test& test) { return test.name; });
    command.add({selection.is_only() ? "--tests-from-file" : "--exclude-from-file", command.write("tests", lines)});
  } else if (selection.is_only()) {
    command.add({"-R", *pattern});
  } else {
    // A second -E would replace the first.
    const auto own = command.take({"-E", "--exclude-regex"});
    command.add({"-E", join_present({own.empty() ? preset.excluded : own.back(), *pattern}, "|")});
  }
  return command.finish();
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  const auto preset = read_preset(command.value_of({"--preset"}), task.machine);
  const auto log_file = command.value_of({"-O", "--output-log"});
  command.plan.outputs = {log_file.empty() ? preset.log_file : log_file};
  command.plan.account.finished = false;
  command.plan.amend_report = with_crashes;
  command.plan.read_line = Progress{task.add_report ? ask_for_report(command, preset) : ""};
  return task.selection.is_all() ? command.finish() : select_tests(task, command, preset);
}

}  // namespace

Runner runner() {
  return {.name = "ctest",
          .programs = {"ctest"},
          .make_variable = "ARGS",
          .producers = {"CTest"},
          .failure_codes = {8},
          .is_built_apart = true,
          .has_suites = false,
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"ctest"}};
}

}  // namespace deflake::runners::ctest
