#include <algorithm>

#include "client/adapters/adapter.hpp"
#include "model/trackers/outbox.hpp"
#include "util/embedded.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

// The build goes on after failed tests, before any verdict, so it must not be one that ships.
Result<void> refuse_publishing(const Task& task) {
  const auto ships = [](std::string_view word) {
    const auto goal = word.substr(word.rfind(':') + 1);
    return !word.starts_with('-') &&
           (goal == "deploy" || word == "release:perform" || (goal.starts_with("publish") && !goal.ends_with("Local")));
  };
  const auto found = std::ranges::find_if(task.words, ships);
  if (found == task.words.end()) return {};
  return fail(Errc::malformed, "{} would go ahead even if tests fail. Run it as a step after this one", quote(*found));
}

}  // namespace

// Maven stops at the first module with a failed test, so excusing that would hide the rest, and their compile errors.
Result<Plan> plan_maven(const Task& task) {
  if (const auto safe = refuse_publishing(task); !safe) return fail(safe.error());
  const auto& selection = task.selection;
  Editor command{task};
  command.add({"-Dmaven.test.failure.ignore=true"});
  // Before Surefire 3.0.0-M6, that option hides a crash of the test JVM as well.
  command.plan.signs_of_crash = {"The forked VM terminated", "error in the fork", "timeout in the fork"};
  command.plan.hides_failures = true;
  if (task.add_report) command.plan.reports = {"**/surefire-reports/TEST-*.xml", "**/failsafe-reports/TEST-*.xml"};
  if (!selection.is_only() && !selection.is_except()) return command.finish();
  const auto own = command.take({"-Dtest"});
  auto filter = (selection.is_only() ? selection_of : exclusion_of)(Runner::maven, selection.tests);
  if (selection.is_except() && !own.empty())
    filter = own.back() + filter.substr(std::min(filter.find(",!"), filter.size()));
  if (filter.empty()) return fail(Errc::invalid, "Maven cannot select a test by its display name");
  if (const auto fits = check_argument_size(Runner::maven, filter); !fits) return fail(fits.error());
  if (selection.is_only()) std::erase(command.launch.words, "clean");
  command.add({"-Dtest=" + filter, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"});
  return command.finish();
}

Result<Plan> plan_gradle(const Task& task) {
  if (const auto safe = refuse_publishing(task); !safe) return fail(safe.error());
  const auto& selection = task.selection;
  Editor command{task};
  if (task.add_report) command.plan.reports = {"**/test-results/**/TEST-*.xml"};
  if (selection.is_only()) {
    const auto filter = selection_of(Runner::gradle, selection.tests);
    if (filter.empty()) return fail(Errc::invalid, "Gradle cannot select a test by its display name");
    command.take({"--tests"});
    std::erase(command.launch.words, "clean");
    command.set("DEFLAKE_GRADLE_ONLY", command.write("tests", filter));
  } else if (selection.is_except()) {
    command.set("DEFLAKE_GRADLE_SKIP", command.write("tests", exclusion_of(Runner::gradle, selection.tests)));
  }
  command.add({"--init-script", command.write("deflake.init.gradle", embedded_helper("deflake.init.gradle"))});
  return command.finish();
}

}  // namespace deflake::cli
