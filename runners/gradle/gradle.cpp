#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "runners/maven/java.hpp"
#include "runners/table.hpp"

namespace deflake::runners::gradle {
namespace {

std::string pattern_of(const Test& test) { return java_name(test, "."); }

Result<std::string> skip_list(std::span<const Test> tests) { return lines_of_tests(whole_methods(tests), pattern_of); }

Result<Plan> plan(const Task& task) {
  if (const auto safe = refuse_publishing(task.words); !safe) return fail(safe.error());
  const auto& selection = task.selection;
  Editor command{task};
  if (task.add_report) command.plan.reports = {"**/test-results/**/TEST-*.xml"};
  if (selection.is_only()) {
    const auto lines = lines_of_tests(selection.tests, pattern_of);
    if (lines.empty()) return fail(Errc::invalid, "Gradle cannot select a test by its display name");
    command.take({"--tests"});
    std::erase(command.launch.words, "clean");
    command.set("DEFLAKE_GRADLE_ONLY", command.write("tests", lines));
  } else if (selection.is_except()) {
    command.set("DEFLAKE_GRADLE_SKIP", command.write("tests", *skip_list(selection.tests)));
  }
  command.add({"--init-script", command.write("deflake.init.gradle", plugin("deflake.init.gradle"))});
  return command.finish();
}

Words reproduce(const Test& test) { return {"gradle", "test", "--tests=" + pattern_of(test)}; }

}  // namespace

Runner runner() {
  return {.name = "gradle",
          .programs = {"gradle", "gradlew"},
          .producers = {"Gradle"},
          .runtime = java_runtime,
          .is_build_tool = true,
          .plan = plan,
          .skip_list = skip_list,
          .reproduce = reproduce};
}

}  // namespace deflake::runners::gradle
