#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "runners/maven/java.hpp"
#include "runners/maven/poms.hpp"
#include "util/regex.hpp"

namespace deflake::runners::maven {
namespace {

// Most modules have none of the tests that are named.
const Words none_is_fine{"-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false",
                         "-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false"};

std::string pattern_of(const Test& test) { return java_name(test, "#"); }

std::string except(std::string_view classes, std::span<const Test> tests) {
  const auto methods = join_tests(whole_methods(tests), pattern_of, ",!");
  return fmt::format("{}{}{}", classes, methods.empty() ? "" : ",!", methods);
}

Result<std::string> skip_list(std::span<const Test> tests) {
  return as_argument("maven", except(surefire.usual_classes, tests));
}

std::span<const std::string> arguments_of(const Task& task) {
  return std::span{task.words}.subspan(task.runner_word == unseen ? task.words.size() : task.runner_word + 1);
}

bool comes_to(const Task& task, const Tester& tester) {
  return task.runner_word == unseen ||
         std::ranges::any_of(goals_in(arguments_of(task)), [&](const auto& goal) { return reaches(goal, tester); });
}

bool chooses_modules(const Task& task) {
  return std::ranges::any_of(arguments_of(task), [](std::string_view word) {
    return is_among(word.substr(0, word.find('=')),
                    {"-f", "--file", "-pl", "--projects", "-rf", "--resume-from", "-N", "--non-recursive"});
  });
}

Account account_of(const Task& task) {
  const auto goals = goals_in(arguments_of(task));
  const bool only_tests = (goals == Words{"test"} || goals == Words{"clean", "test"}) && !chooses_modules(task) &&
                          !contains(join(task.words, " "), "skipAfterFailureCount");
  if (only_tests && ends_with_surefire(task.machine)) return {.finished = true};
  return {.other_checks = true};
}

void read_line(std::string_view line, Account& account) {
  static const RE2 failed_goal{R"(^\[ERROR\] Failed to execute goal )"};
  static const RE2 failed_tests{R"(maven-(?:surefire|failsafe)-plugin:.*: There (?:are|were) test failures)"};
  static const RE2 crash{"The forked VM terminated|(?:error|timeout) in the fork"};
  static const RE2 running{R"(^(?:\[INFO\] )?Running ([\w.$]+)$)"};
  if (const auto suite = groups<1>(running, line)) account.order_of_suites.emplace_back(suite->front());
  if (account.problems.empty() && (finds(crash, line) || (finds(failed_goal, line) && !finds(failed_tests, line))))
    account.problems.push_back(fmt::format("Maven said: {}", shorten(trim(line), 300)));
}

// Tests for one tester, and their modules as far as earlier reports show those.
struct Retry {
  std::vector<Test> tests;
  std::set<std::string> modules;  // "" stands for any.
};

std::set<std::string> modules_that_reported(const Test& test, const Tester& tester, const Words& reports) {
  const auto file = fmt::format("/target/{}-reports/TEST-{}.xml", tester.name, test.suite);
  std::set<std::string> modules;
  for (const auto& report : reports) {
    if (const auto path = "./" + report; path.ends_with(file))
      modules.insert(path.substr(0, path.size() - file.size()));
  }
  return modules;
}

// For Surefire, and for Failsafe.
std::array<Retry, 2> retries_of(const Task& task) {
  static const RE2 integration_name{R"((?:^|\.)IT\w*$|IT(?:Case)?(?:\$|$))"};
  const auto reports = task.machine.files_like("**/target/*-reports/TEST-*.xml");
  std::array<Retry, 2> retries;
  for (const auto& test : task.selection.tests) {
    const auto unit = modules_that_reported(test, surefire, reports);
    const auto integration = modules_that_reported(test, failsafe, reports);
    const bool is_integration =
        unit.empty() && comes_to(task, failsafe) && (!integration.empty() || finds(integration_name, test.suite));
    auto modules = is_integration ? integration : unit;
    if (modules.empty()) modules.emplace();
    auto& retry = retries.at(is_integration ? 1 : 0);
    retry.tests.push_back(test);
    retry.modules.merge(modules);
  }
  return retries;
}

Result<Launch> launch_of(const Task& task, const Editor& command, const Tester& tester, const Retry& retry) {
  const auto filter = as_argument("maven", join_tests(retry.tests, pattern_of, ","));
  if (!filter) return fail(filter.error());
  if (filter->empty()) return fail(Errc::invalid, "Maven cannot select a test by its display name");
  auto words = command.launch.words;
  if (task.runner_word != unseen) {
    const auto arguments = up_to_tests(std::span{words}.subspan(task.runner_word + 1), tester);
    words.resize(task.runner_word + 1);
    words.insert(words.end(), arguments.begin(), arguments.end());
    if (!retry.modules.contains("") && !retry.modules.contains(".") && !chooses_modules(task))
      words.insert(words.end(), {"--projects", replace_all(join(retry.modules, ","), "./", ""), "--also-make"});
  }
  words.push_back(fmt::format("-D{}={}", tester.property, *filter));
  if (tester.name == failsafe.name) words.emplace_back("-Dtest=!*");
  return Launch{words};
}

// Its own shuffle depends on which classes are chosen. These two orders put each class before every other.
std::string_view order_of_classes(const Selection& selection) {
  constexpr std::array orders{"alphabetical", "reversealphabetical"};
  if (const auto seed = selection.seed(SeedKind::order)) return orders.at(*seed % 2 == 0 ? 0 : 1);
  if (!selection.in_order) return "";
  if (std::ranges::is_sorted(selection.tests, {}, &Test::suite)) return orders.front();
  return std::ranges::is_sorted(selection.tests, std::greater{}, &Test::suite) ? orders.back() : "";
}

// Each tester has a launch of its own, so that nothing is packaged past a unit test that failed.
Result<Plan> plan_only(const Task& task, Editor& command) {
  command.take({"-Dtest", "-Dit.test"});
  command.add(none_is_fine);
  command.add({"--fail-at-end", "-Djacoco.skip=true"});
  if (const auto order = order_of_classes(task.selection); !order.empty()) {
    for (const auto& tester : {surefire, failsafe}) command.add({fmt::format("-D{}.runOrder={}", tester.name, order)});
  }
  const auto retries = retries_of(task);
  for (const std::size_t index : {0, 1}) {
    if (retries.at(index).tests.empty()) continue;
    const auto launch = launch_of(task, command, index == 0 ? surefire : failsafe, retries.at(index));
    if (!launch) return fail(launch.error());
    command.plan.launches.push_back(*launch);
  }
  return std::move(command.plan);
}

// The tester's property replaces the POM's choice of classes, so that is spelled out. Where it cannot be, all run.
Result<void> skip(const Task& task, Editor& command, const Tester& tester) {
  const auto option = fmt::format("-D{}", tester.property);
  const auto own = command.take({option});
  const bool is_elsewhere = has_option(task.words, {"-f", "--file"}) || contains(join(task.words, " "), "cludes");
  const auto classes = !own.empty() ? own.back() : is_elsewhere ? std::nullopt : chosen_classes(tester, task.machine);
  if (!classes) return {};
  const auto filter = as_argument("maven", except(*classes, task.selection.tests));
  if (!filter) return fail(filter.error());
  command.add({option + "=" + *filter});
  return {};
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  command.plan.account = account_of(task);
  command.plan.read_line = read_line;
  command.plan.outputs = {"**/surefire-reports/*", "**/failsafe-reports/*", "**/target/*.exec"};
  if (task.add_report) command.plan.reports = {"**/surefire-reports/TEST-*.xml", "**/failsafe-reports/TEST-*.xml"};
  if (task.selection.is_only()) return plan_only(task, command);
  if (task.selection.is_all() || whole_methods(task.selection.tests).empty()) return command.finish();
  for (const auto& tester : {surefire, failsafe}) {
    if (!comes_to(task, tester)) continue;
    if (const auto skipped = skip(task, command, tester); !skipped) return fail(skipped.error());
  }
  command.add(none_is_fine);
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "maven",
          .programs = {"mvn", "mvnw"},
          .producers = {"Surefire"},
          .runtime = java_runtime,
          .is_build_tool = true,
          .abilities = {.shuffles = 2},
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"mvn", "test"}};
}

}  // namespace deflake::runners::maven
