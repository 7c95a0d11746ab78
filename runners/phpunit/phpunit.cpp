#include "runners/filters.hpp"
#include "runners/phpunit/dependencies.hpp"
#include "runners/request.hpp"
#include "runners/table.hpp"
#include "util/regex.hpp"

namespace deflake::runners::phpunit {
namespace {

// A filter is matched against "Shop\CartTest::testAdds with data set #0".
std::string pattern_of(const Test& test) {
  return escaped(regex_literal(replace_all(test.suite, ".", "\\") + "::" + test.name), "/");
}

// Only its summary shows that no warning has failed the run; the rest does so only if the plugin finds that set. From
// version 10 on, its errors include those of tearDownAfterClass, which the report lacks.
struct Summary {
  void operator()(std::string_view line, Account& account) {
    static const RE2 banner{R"(^PHPUnit (\d+)\.)"};
    static const RE2 seed{R"(^Random [Ss]eed: +(\d+))"};
    static const RE2 plain{
        R"(^Tests: \d+, Assertions: \d+)"
        R"((?:, (?:Errors|Failures|Skipped|Incomplete|Risky|Notices|(?:PHPUnit )?Deprecations): \d+)*\.$)"};
    if (const auto found = groups<1>(banner, line)) version = parse_integer(found->front()).value_or(0);
    if (const auto found = groups<1>(seed, line))
      account.seeds[SeedKind::order] = parse_integer(found->front()).value_or(0);
    if (line.starts_with("Tests: "))
      account.other_checks = !finds(plain, trim(line)) || (version >= 10 && contains(line, "Errors"));
  }

  std::int64_t version = 10;
};

// A failure's text begins with its test's name, which would be shown in place of what went wrong.
std::string without_names_in_failures(std::string report) {
  static const RE2 name{R"((<(?:failure|error) type="[^"]*">)[\w\\]+::[^\n<]*\n)"};
  RE2::GlobalReplace(&report, name, "\\1");
  return report;
}

// PHP loads the plugin before any script. So it reaches PHPUnit behind Composer or make, and edits its arguments there.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  const auto path = command.write("deflake_phpunit.php", plugin("deflake_phpunit.php"));
  command.write("ini/deflake.ini", fmt::format("auto_prepend_file = '{}'\n", path));
  // An empty entry stands for PHP's own folder.
  const auto added = fmt::format("{}{}/ini", path_list_separator, task.scratch);
  command.replace_variable("PHP_INI_SCAN_DIR", command.variable("PHP_INI_SCAN_DIR") + added);
  const auto& selection = task.selection;
  const auto& machine = task.machine;
  const auto tests = selection.is_only() ? with_dependencies(selection.tests, machine)
                                         : without_dependants(plainly_named(selection.tests), machine);
  write_request(task, command, {{"added", added}, {"pattern", join_tests(tests, pattern_of, "|")}});
  command.plan.account.other_checks = true;
  command.plan.read_line = Summary{};
  command.plan.amend_report = [left_out = selection.is_only() ? std::vector<Test>{} : tests, &machine](
                                  std::string report, Account& account) {
    note_skipped_dependants(report, left_out, machine, account);
    return without_names_in_failures(std::move(report));
  };
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "phpunit",
          .programs = {"phpunit", "phpunit.phar"},
          .producers = {"PHPUnit"},
          .runtime = {"php", "php", "--version", R"(PHP (\d+\.\d+))"},
          .failure_codes = {1, 2},  // The second is for a test that threw.
          .halts_scripts = true,
          .needs_our_report = true,
          .abilities = {.shuffles = 10},
          .plan = plan,
          .usual_command = {"vendor/bin/phpunit"}};
}

}  // namespace deflake::runners::phpunit
