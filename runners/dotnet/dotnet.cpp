#include "runners/dotnet/trx_order.hpp"
#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "util/regex.hpp"

namespace deflake::runners::dotnet {
namespace {

std::string with_class(const Test& test) {
  return test.name.starts_with(test.suite + ".") ? test.name : join_present({test.suite, test.name}, ".");
}

// The test's FullyQualifiedName. NUnit's has the arguments of a row, while xUnit's and MSTest's is the method's.
std::string qualified_name(const Test& test) {
  const auto whole = with_class(test);
  return test.selector.empty() ? std::string{trim(whole.substr(0, whole.find('(')))} : test.selector;
}

// A filter reaches the tests as a property of MSBuild's, which takes these for its own syntax.
std::string for_msbuild(std::string text) {
  for (const char special : std::string_view{"%\",;"})
    text = replace_all(text, {&special, 1}, fmt::format("%{:02X}", special));
  return text;
}

std::string condition(std::string_view comparison, const std::string& name) {
  return fmt::format("FullyQualifiedName{}{}", comparison, escaped(name, R"(\()&|=!~)"));
}

// A test that was typed has no selector, and so may be named in either way.
std::string inclusion_of(const Test& test) {
  const bool is_sure = !test.selector.empty() || qualified_name(test) == with_class(test);
  return join_present({condition("=", qualified_name(test)), is_sure ? "" : condition("=", with_class(test))}, "|");
}

// One row of a method cannot be left out without the others.
std::string exclusion_of(const Test& test) {
  return qualified_name(test).ends_with(test.name) ? condition("!=", qualified_name(test)) : "";
}

Result<void> select_tests(const Task& task, Editor& command) {
  const auto& selection = task.selection;
  if (selection.leaves_out_excused() && task.runner_word == unseen)
    return fail(Errc::invalid, "a script may have a filter of its own");
  const auto own = command.take({"--filter"});
  // A test assembly that is named by itself runs without MSBuild.
  const bool builds = std::ranges::none_of(task.words, [](const std::string& word) { return word.ends_with(".dll"); });
  auto ours = selection.is_only() ? join_tests(selection.tests, inclusion_of, "|")
                                  : join_tests(plainly_named(selection.tests), exclusion_of, "&");
  if (builds) ours = for_msbuild(ours);
  const auto filter = as_argument(
      "dotnet test", join_present({selection.is_only() || own.empty() ? "" : "(" + own.back() + ")", ours}, "&"));
  if (!filter) return fail(filter.error());
  if (!filter->empty()) command.add({"--filter", *filter});
  if (selection.is_only() && builds) command.add({"-p:CollectCoverage=false"});  // A few tests meet no threshold.
  return {};
}

// It names each report, as in "Results File: PATH" in its user's language.
void note_file(std::string_view line, Account& account) {
  static const RE2 report{R"(: ?((?:/|[A-Za-z]:\\).*\.(?:trx|html|xml))$)"};
  const auto found = groups<1>(report, trim(line));
  if (found) (found->front().ends_with(".trx") ? account.reports : account.outputs).emplace_back(found->front());
}

// A report for each project and framework. The exit code is 1 for a project that does not build, too.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  if (const auto done = task.selection.is_all() ? Result<void>{} : select_tests(task, command); !done)
    return fail(done.error());
  // It has one TRX logger, which keeps to the folder of results. The user may need either as it is.
  const auto is_trx = [](const std::string& logger) { return to_lower(logger).starts_with("trx"); };
  if (std::ranges::none_of(Editor{command}.take({"--logger", "-l"}), is_trx) &&
      !contains(join(task.words, " "), "--logger:trx"))
    command.add({"--logger", fmt::format("trx;LogFilePrefix={}", base_name(task.scratch))});
  command.plan.read_line = note_file;
  command.plan.amend_report = in_order_of_starts;
  command.plan.numbers_reports = task.runner_word == unseen;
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
