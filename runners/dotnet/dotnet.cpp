#include "runners/editor.hpp"
#include "runners/filters.hpp"

namespace deflake::runners::dotnet {
namespace {

// The test's FullyQualifiedName. NUnit's has the arguments of a row, while xUnit's and MSTest's is the method's.
std::string qualified_name(const Test& test) {
  if (!test.selector.empty()) return test.selector;
  const auto method = test.name.substr(0, test.name.find('('));
  return method.starts_with(test.suite + ".") ? method : join_present({test.suite, method}, ".");
}

std::string condition(std::string_view comparison, const Test& test) {
  return fmt::format("FullyQualifiedName{}{}", comparison, escaped(qualified_name(test), R"(\()&|=!~)"));
}

std::string inclusion_of(const Test& test) { return condition("=", test); }

// One row of a method cannot be left out without the others.
std::string exclusion_of(const Test& test) {
  return qualified_name(test).ends_with(test.name) ? condition("!=", test) : "";
}

Result<void> select_tests(const Task& task, Editor& command) {
  const auto& selection = task.selection;
  if (selection.leaves_out_excused() && task.runner_word == unseen)
    return fail(Errc::invalid, "a script may have a filter of its own");
  const auto own = command.take({"--filter"});
  const auto filter = as_argument(
      "dotnet test", selection.is_only() ? join_tests(selection.tests, inclusion_of, "|")
                                         : join_present({own.empty() ? "" : "(" + own.back() + ")",
                                                         join_tests(plainly_named(selection.tests), exclusion_of, "&")},
                                                        "&"));
  if (!filter) return fail(filter.error());
  if (!filter->empty()) command.add({"--filter", *filter});
  // A few tests meet no threshold of Coverlet's. A test assembly that is run by itself takes no properties.
  const auto is_assembly = [](const std::string& word) { return word.ends_with(".dll"); };
  if (selection.is_only() && std::ranges::none_of(task.words, is_assembly)) command.add({"-p:CollectCoverage=false"});
  return {};
}

// A report for each project and framework. The exit code is 1 for a project that does not build, too.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  if (const auto done = task.selection.is_all() ? Result<void>{} : select_tests(task, command); !done)
    return fail(done.error());
  // Only behind a script does a name in a second report come from a second launch.
  const auto folder = task.runner_word == unseen ? command.launch_folder() : command.report("results");
  command.add({"--logger", fmt::format("trx;LogFilePrefix={}/dotnet", folder)});
  const auto results = command.value_of({"--results-directory"});
  command.plan.outputs = {results.empty() ? "**/TestResults/*.*" : results + "/*.*"};
  command.plan.account.other_checks = true;
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "dotnet",
          .programs = {"dotnet test"},
          .producers = {"VSTest"},
          .is_build_tool = true,
          .needs_our_report = true,
          .plan = plan,
          .usual_command = {"dotnet", "test"}};
}

}  // namespace deflake::runners::dotnet
