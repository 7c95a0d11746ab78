#include "client/adapters/adapter.hpp"
#include "model/trackers/outbox.hpp"
#include "util/embedded.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

// Both take one pattern for a test's full title, in whatever file.
Result<Plan> select_by_title(Runner runner, const Task& task, Editor& command) {
  const auto& selection = task.selection;
  if (!selection.is_only() && !selection.is_except()) return command.finish();
  const auto own = command.take({"-t", "--testNamePattern", "--test-name-pattern"});
  auto pattern = (selection.is_only() ? selection_of : exclusion_of)(runner, selection.tests);
  if (selection.is_except() && !own.empty()) pattern += fmt::format("(?=.*(?:{}))", own.back());
  if (const auto fits = check_argument_size(runner, pattern); !fits) return fail(fits.error());
  command.add({"--testNamePattern=" + pattern});
  // A few tests cannot meet a threshold that was set for all of them.
  if (selection.is_only()) command.add({runner == Runner::jest ? "--coverage=false" : "--coverage.enabled=false"});
  return command.finish();
}

}  // namespace

Result<Plan> plan_jest(const Task& task) {
  Editor command{task};
  if (task.add_report) {
    command.set("DEFLAKE_JEST_REPORT", command.report("jest.xml"));
    command.add({"--testResultsProcessor=" + command.write("deflake_jest.cjs", embedded_helper("deflake_jest.cjs"))});
  }
  return select_by_title(Runner::jest, task, command);
}

Result<Plan> plan_vitest(const Task& task) {
  Editor command{task};
  command.take({"--watch"});
  command.take({"--bail"});
  command.add({"--watch=false", "--bail=0"});
  command.plan.signs_of_crash = {"  Errors  "};  // Unhandled ones, which the report may leave out.
  if (task.add_report) {
    auto reporters = command.take({"--reporter"});
    if (reporters.empty()) reporters.emplace_back("default");
    std::erase(reporters, "junit");
    reporters.emplace_back("junit");
    for (const auto& reporter : reporters) command.add({"--reporter=" + reporter});
    const auto own = command.take({"--outputFile", "--outputFile.junit"});
    command.add({"--outputFile.junit=" +
                 (own.empty() ? command.report("vitest.xml") : command.plan.reports.emplace_back(own.back()))});
  }
  return select_by_title(Runner::vitest, task, command);
}

Result<Plan> plan_playwright(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  command.set("PLAYWRIGHT_JUNIT_INCLUDE_RETRIES", "1");
  // The report has such tests as skipped.
  command.plan.signs_of_crash = {" did not run", "not a part of any test"};
  if (task.add_report) {
    const auto own = command.take({"--reporter"});
    const auto reporters = own.empty() ? "list" : own.back();
    command.add({"--reporter=" + (contains(reporters, "junit") ? reporters : reporters + ",junit")});
    const auto path = command.report("playwright.xml");
    command.set("PLAYWRIGHT_JUNIT_OUTPUT_FILE", path);
    command.set("PLAYWRIGHT_JUNIT_OUTPUT_NAME", path);
  }
  if (selection.is_except()) {
    command.add({"--test-list-invert", command.write("tests", exclusion_of(Runner::playwright, selection.tests))});
  } else if (selection.is_only()) {
    command.take({"--test-list", "--shard", "--repeat-each"});
    // It would clear the folder that has the first attempt's traces.
    command.take({"--output"});
    command.add({"--test-list", command.write("tests", selection_of(Runner::playwright, selection.tests)),
                 fmt::format("--repeat-each={}", selection.repeat), "--output", task.scratch / "output"});
  }
  return command.finish();
}

}  // namespace deflake::cli
