#include "insights/comparison.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::comparison_test {
namespace {

using namespace insights;

TEST_CASE("a test's file has the name that totals give it") {
  check_rows({
      {"a Python file", test_file_of("test/test_jit.py", "Other"), "test_jit"},
      {"one in a folder", test_file_of("tests/nn/test_conv.py", ""), "nn/test_conv"},
      {"any other file", test_file_of("src/cart.test.js", ""), "src/cart.test.js"},
      {"without a file, a Python class", test_file_of("", "test.test_jit.TestJit"), "test_jit"},
      {"a Python module", test_file_of("", "tests.nn.test_conv"), "nn/test_conv"},
      {"a Java class", test_file_of("", "com.shop.CartTest"), "com.shop.CartTest"},
      {"a Go package", test_file_of("", "example.com/test_data"), "example.com/test_data"},
      {"neither", test_file_of("", ""), "(no file)"},
  });
}

// So many tests of a file, with a letter for each of the sides a, b and c: Passed, Failed, Error, Skipped, "~" for
// flaky and "-" for absent.
struct Tests {
  std::string fates;
  std::string file = "cart";
  int count = 1;
};

void add(Comparer& comparer, std::size_t side, TestId test, char fate) {
  if (fate == '-') return;
  ComparedRun run{.parts = {fate == 'S' ? RunPart{.skipped = {test}} : RunPart{.ran = {test}}}};
  // What another run of the commit says of a failure makes no difference.
  if (fate != 'S' && fate != 'P')
    run.failures = {
        {.test = test, .attempts = fate == '~' ? "FP" : "F", .is_error = fate == 'E', .flakiness = Flakiness::flaky}};
  comparer.add(side, {&run, 1});
}

Comparison compared(const std::vector<Tests>& all, std::int64_t problems_of_a = 0) {
  std::vector<Side> sides{{.label = "a", .problems = problems_of_a}, {"b"}, {"c"}};
  sides.resize(all.front().fates.size());
  Comparer comparer{sides.size()};
  std::vector<Test> tests;
  for (const auto& [fates, file, count] : all) {
    for (int made = 0; made < count; ++made) {
      tests.push_back({.id = TestId{std::ssize(tests) + 1}, .file = file});
      for (std::size_t side = 0; side < sides.size(); ++side) add(comparer, side, tests.back().id, fates[side]);
    }
  }
  for (const auto& test : tests) comparer.count(test);
  return comparer.finish(sides, {});
}

std::string cell(const FileCounts& counts) {
  const auto some = [](std::int64_t count, const char* what) {
    return count == 0 ? "" : fmt::format("{} {}", count, what);
  };
  return join_present(
      {count_of(counts.tests, "test"), some(counts.failures, "failed"), some(counts.errors, "error"),
       some(counts.skipped, "skipped"), some(counts.flaky, "flaky"), some(counts.everywhere, "everywhere"),
       some(counts.on_some, "on some"), some(counts.only_here, "only here"), some(counts.unnamed, "unnamed")},
      ", ");
}

std::string on_a(const std::string& fates) { return cell(compared({{fates}}).totals.at(0)); }

TEST_CASE("a test fails everywhere that it ran, on some sides, or only here") {
  check_rows({
      {"it passed here", on_a("PFF"), "1 test"},
      {"it is absent here", on_a("-FF"), "0 tests"},
      {"it was skipped here", on_a("SFF"), "1 test, 1 skipped"},
      {"it also passed here", on_a("~FF"), "1 test, 1 flaky"},
      {"it fails on all", on_a("FFF"), "1 test, 1 failed, 1 everywhere"},
      {"an error is such a failure", on_a("EFF"), "1 test, 1 error, 1 everywhere"},
      {"on all that ran it", on_a("FFS"), "1 test, 1 failed, 1 everywhere"},
      {"on two of three", on_a("FFP"), "1 test, 1 failed, 1 on some"},
      {"and flakes on the third", on_a("FF~"), "1 test, 1 failed, 1 on some"},
      {"on one", on_a("FPP"), "1 test, 1 failed, 1 only here"},
      {"on the one that ran it", on_a("F-S"), "1 test, 1 failed, 1 only here"},
      {"on the only side", on_a("F"), "1 test, 1 failed, 1 everywhere"},
  });
}

TEST_CASE("a comparison counts a test once at its worst, and bare totals as they are") {
  Comparer comparer{2};
  for (const char fate : {'F', '~', 'P', 'S'}) add(comparer, 0, 3_test, fate);
  add(comparer, 0, 5_test, 'P');
  comparer.add(1, FileTotals{.file = "test_jit", .counts = {.passed = 5, .failed = 3, .skipped = 2}, .errors = 1});
  const auto [first, last] = comparer.tests();
  for (auto test = first; test <= last; ++test) comparer.count({.id = test, .file = "test/test_jit.py"});
  const auto result = comparer.finish({{"a"}, {"b"}}, 4);
  check_rows({
      {"the ids to count", fmt::format("{} to {}", first, last), "3 to 5"},
      {"a test with several results", cell(result.files.at(0).cells.at(0)), "2 tests, 1 failed, 1 only here"},
      {"totals share its file's row", cell(result.files.at(0).cells.at(1)),
       "10 tests, 2 failed, 1 error, 2 skipped, 3 unnamed"},
      {"the budget is handed on", std::to_string(result.budget.value()), "4"},
  });
}

std::string names(const std::vector<ComparedFile>& rows) {
  return show_each(rows, " ", [](const ComparedFile& row) { return row.name; });
}

std::string files(const std::vector<Tests>& all) { return names(compared(all).files); }
std::string folders(const std::vector<Tests>& all) { return names(compared(all).folders); }

std::string failing(const std::vector<Tests>& all) {
  return show_each(compared(all).files.at(0).failing, ",",
                   [](const ComparedTest& one) { return std::to_string(one.test.id.value); });
}

TEST_CASE("a comparison puts the greatest differences first") {
  check_rows({
      {"a difference before more failures", files({{"FF", "x", 5}, {"FP", "y"}}), "y x"},
      {"then failures", files({{"~~", "x"}, {"FF", "y"}}), "y x"},
      {"then flaky tests", files({{"PP", "x"}, {"P~", "y"}}), "y x"},
      {"then by name", files({{"PP", "y"}, {"PP", "x"}}), "x y"},

      {"a folder of two files, with a failure", folders({{"FP", "nn/x"}, {"PP", "nn/y"}}), "nn"},
      {"without one", folders({{"~P", "nn/x"}, {"PP", "nn/y"}}), "none"},
      {"a folder of one file", folders({{"FP", "nn/x"}}), "none"},
      {"a folder of one folder", folders({{"FP", "nn/conv/x"}, {"PP", "nn/conv/y"}}), "nn/conv"},

      {"a file's tests that differ, then fail everywhere, then flake", failing({{"PP"}, {"~P"}, {"FF"}, {"FP"}}),
       "4,3,2"},
      {"all of them", std::to_string(compared({{"FP", "x", 437}}).files.at(0).failing.size()), "437"},
  });
}

TEST_CASE("within one side, only a pass of the same job and variant makes a failure flaky") {
  const auto fate_beside = [](const ComparedRun& other) {
    const std::vector<ComparedRun> runs{{"unit", {{.ran = {1_test}}}, {{.test = 1_test, .attempts = "F"}}}, other};
    Comparer comparer{1};
    comparer.add(0, runs);
    comparer.count({1_test});
    return std::string{name_of(comparer.finish({{"a"}}, {}).files.at(0).failing.at(0).fates.at(0))};
  };
  check_rows({
      {"a rerun passes", fate_beside({"unit", {{.ran = {1_test}}}}), "flaky"},
      {"a rerun fails", fate_beside({"unit", {{.ran = {1_test}}}, {{.test = 1_test, .attempts = "F"}}}), "failed"},
      {"another shard", fate_beside({"unit", {{.ran = {2_test}}}}), "failed"},
      {"another job passes", fate_beside({"gpu", {{.ran = {1_test}}}}), "failed"},
      {"another variant passes", fate_beside({"unit", {{.variant = "py3", .ran = {1_test}}}}), "failed"},
  });
}

std::string summary(const std::vector<Tests>& all) { return compared(all).summary; }

TEST_CASE("a comparison's summary names the narrowest file or folder with most of the difference") {
  const std::string four = "a has 4 failures and b has 0. ";
  check_rows({
      {"one side", summary({{"F"}}), "a has 1 failure."},
      {"no failure", summary({{"P~"}}), "Nothing fails on any of them."},
      {"as many on each", summary({{"FP"}, {"PF"}}), "Each of them has 1 failure."},
      {"the worst side against the best", summary({{"FFP"}, {"PFP"}}),
       "b has 2 failures and c has 0. The difference is in cart: 2 against 0."},
      {"a file has over half", summary({{"FP", "nn/x", 3}, {"FP", "nn/y"}}),
       four + "Most of the difference is in nn/x: 3 against 0."},
      {"a file has just half", summary({{"FP", "x", 2}, {"FP", "y"}, {"FP", "z"}}),
       four + "The largest part of the difference is in x: 2 against 0."},
      {"but its folder has all", summary({{"FP", "nn/x", 2}, {"FP", "nn/y", 2}}),
       four + "The difference is in nn: 4 against 0."},
      {"and a folder within has most", summary({{"FP", "nn/conv/x", 2}, {"FP", "nn/conv/y"}, {"FP", "nn/z"}}),
       four + "Most of the difference is in nn/conv: 3 against 0."},
      {"a side has a problem", compared({{"PP"}}, 1).summary,
       "Nothing fails on any of them. But a is incomplete: it crashed, had a problem or lacks a shard."},
  });
}

}  // namespace
}  // namespace deflake::tables::comparison_test
