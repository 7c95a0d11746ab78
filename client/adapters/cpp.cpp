#include <string>
#include <utility>

#include "client/adapters/adapter.hpp"
#include "model/trackers/outbox.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

// Older versions ignore these options, and run everything.
bool ctest_reads_lists(const Task& task) {
  static const RE2 version{R"(version (\d+)\.(\d+))"};
  const auto output =
      output_of({task.runner_word == unseen ? "ctest" : task.words[task.runner_word], "--version"}).value_or("");
  const auto found = groups<2>(version, output);
  return found && std::pair{parse_integer(found->at(0)).value_or(0), parse_integer(found->at(1)).value_or(0)} >=
                      std::pair{3L, 29L};
}

}  // namespace

Result<Plan> plan_gtest(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  command.set("GTEST_FAIL_FAST", "0");
  command.set("TESTBRIDGE_TEST_RUNNER_FAIL_FAST", "0");
  if (task.add_report) {
    const auto own = command.take({"--gtest_output"});
    const auto wanted = own.empty() ? variable("GTEST_OUTPUT") : own.back();
    if (wanted.starts_with("json"))
      return fail(Errc::invalid, "GoogleTest writes one report only, and JSON is not read: ask for xml");
    if (wanted.starts_with("xml:")) command.plan.reports.push_back(wanted.substr(4));
    command.set("GTEST_OUTPUT", wanted.starts_with("xml:") ? wanted : "xml:" + command.report("gtest") + "/");
  }
  if (!selection.is_only() && !selection.is_except()) return command.finish();
  const auto own = command.take({"--gtest_filter"});
  auto filter = selection.is_only() ? "" : own.empty() ? variable("GTEST_FILTER") : own.back();
  if (selection.is_except()) filter += contains(filter, "-") ? ":" : "-";
  filter += selection_of(Runner::gtest, selection.tests);
  if (selection.is_only()) {  // Another shard might otherwise own the test.
    command.set("GTEST_TOTAL_SHARDS", "1");
    command.set("GTEST_SHARD_INDEX", "0");
  }
  if (task.runner_word != unseen) {
    command.add({"--gtest_flagfile=" + command.write("flags", "--gtest_filter=" + filter + "\n")});
  } else if (const auto fits = check_argument_size(Runner::gtest, filter); fits) {
    command.set("GTEST_FILTER", filter);
  } else {
    return fail(fits.error());
  }
  return command.finish();
}

Result<Plan> plan_ctest(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  if (task.add_report) {
    const auto own = command.take({"--output-junit"});
    const auto path =
        own.empty() ? command.report("ctest.xml") : command.plan.reports.emplace_back(fs::absolute(own.back()));
    command.add({"--output-junit", path});
  }
  if (!selection.is_only() && !selection.is_except()) return command.finish();
  auto pattern = selection_of(Runner::ctest, selection.tests);
  if (const auto fits = check_argument_size(Runner::ctest, pattern); !fits) {
    if (!ctest_reads_lists(task))
      return fail(fits.error().code, "{}. CTest 3.29 has no such limit", fits.error().detail);
    std::string names;
    for (const auto& test : selection.tests) names.append(test.name) += '\n';
    command.add({selection.is_only() ? "--tests-from-file" : "--exclude-from-file", command.write("tests", names)});
  } else if (selection.is_only()) {
    command.take({"-R", "--tests-regex", "-I", "--tests-information"});
    command.add({"-R", pattern});
  } else {
    // A second -E would replace the first.
    const auto own = command.take({"-E", "--exclude-regex"});
    command.add({"-E", own.empty() ? pattern : own.back() + "|" + pattern});
  }
  return command.finish();
}

}  // namespace deflake::cli
