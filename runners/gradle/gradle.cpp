#include <nlohmann/json.hpp>

#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "runners/maven/java.hpp"
#include "runners/table.hpp"
#include "util/json.hpp"

namespace deflake::runners::gradle {
namespace {

std::string pattern_of(const Test& test) { return java_name(test, "."); }

Result<std::string> skip_list(std::span<const Test> tests) { return lines_of_tests(whole_methods(tests), pattern_of); }

nlohmann::json request_of(const Task& task) {
  const auto& selection = task.selection;
  std::set<std::string> patterns;
  std::set<std::string> classes;
  for (const auto& test : selection.is_only() ? selection.tests : whole_methods(selection.tests)) {
    if (pattern_of(test).empty()) continue;
    patterns.insert(pattern_of(test));
    classes.insert(test.suite);
  }
  return {{selection.is_only() ? "only" : "skip", patterns},
          {"classes", classes},
          {"add_report", task.add_report},
          {"in_order", selection.in_order},
          {"must_run", selection.is_only() || task.is_repeat}};
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  const auto request = request_of(task);
  if (task.add_report) command.plan.reports = {"**/test-results/**/TEST-*.xml"};
  if (task.selection.is_only()) {
    if (request["only"].empty()) return fail(Errc::invalid, "Gradle cannot select a test by its display name");
    command.take({"--tests"});
    std::erase(command.launch.words, "--fail-fast");
    command.add({"--continue"});
    if (task.add_report) command.report("results/*/TEST-*.xml");
  }
  command.launch_folder();
  command.write("request.json", json_text(request));
  command.write("deflake.account.gradle", plugin("deflake.account.gradle"));
  command.add({"--init-script", command.write("deflake.init.gradle", plugin("deflake.init.gradle"))});
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "gradle",
          .programs = {"gradle", "gradlew"},
          .producers = {"Gradle"},
          .runtime = java_runtime,
          .is_build_tool = true,
          .takes_faketime = false,
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"gradle", "test"}};
}

}  // namespace deflake::runners::gradle
