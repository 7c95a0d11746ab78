#include "insights/ranking.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::ranking_test {
namespace {

using namespace insights;

std::string family(std::string_view name) {
  auto [stem, values] = family_of(name);
  values.insert(values.begin(), stem);
  return join(values, "|");
}

TEST_CASE("a family is the name without its parameters") {
  check_rows({
      {"pytest's", family("test_a[1-x]"), "test_a|1|x"},
      {"with commas, a dash is no separator", family("test_a[-1, x]"), "test_a|-1|x"},
      {"JUnit's", family("adds(int)[2]"), "adds(int)|2"},
      {"arguments", family("Add(1, 2)"), "Add|1|2"},
      {"Go's subtests", family("TestA/b/c"), "TestA|b|c"},
      {"PyTorch's device and dtype", family("test_add_cuda_float16"), "test_add|cuda|float16"},
      {"a device within the name", family("test_cuda_graphs"), "test_cuda_graphs"},
      {"no arguments", family("adds()"), "adds()"},
      {"a sentence with tags", family("e2e.[sig-auth] logs in [Suite:x]"), "e2e.[sig-auth] logs in [Suite:x]"},
      {"one with a slash and an aside", family("reads a/b (twice)"), "reads a/b (twice)"},
  });
}

std::string names(const std::vector<Ranked>& items) {
  return show_each(items, " ", [](const Ranked& item) {
    return item.test.name + (item.members.empty() ? "" : fmt::format("*{}", item.members.size()));
  });
}

std::string ranked(std::vector<Ranked> items, RankOrder order) {
  rank(items, order);
  return names(items);
}

TEST_CASE("tests rank by builds failed, then time lost, then flaky failures") {
  const Ranked builds{.test = {.name = "builds"}, .harm = {.builds_failed = 1}};
  const Ranked time{.test = {.name = "time"}, .harm = {.lost_ms = 5}};
  const Ranked failures{.test = {.name = "failures"}, .harm = {.flaky_failures = 9}};
  const Ranked recent{.test = {.name = "recent"}, .last_failure = now};
  const std::vector all{recent, failures, time, builds};
  check_rows({
      {"by harm", ranked(all, RankOrder::harm), "builds time failures recent"},
      {"by time", ranked(all, RankOrder::time), "time builds failures recent"},
      {"by failures", ranked(all, RankOrder::failures), "failures builds time recent"},
      {"by the last failure", ranked(all, RankOrder::recent), "recent builds time failures"},
      {"equals keep their order", ranked({recent, {{.name = "old"}}}, RankOrder::harm), "recent old"},
  });
}

Ranked test(const char* name, const char* suite = "Cart") { return {{.suite = suite, .name = name}}; }

TEST_CASE("two or more parameter sets of one test fold into a family") {
  check_rows({
      {"two", names(fold_families({test("a[1]"), test("a[2]")})), "a*2"},
      {"one stays as it is", names(fold_families({test("a[1]"), test("b[1]")})), "a[1] b[1]"},
      {"two in different suites", names(fold_families({test("a[1]"), test("a[2]", "Till")})), "a[1] a[2]"},
      {"a test without parameters is no member", names(fold_families({test("a/x"), test("a"), test("a/y")})), "a a*2"},
  });
}

TEST_CASE("a family has the sum of its members' harm, and the worst of their states") {
  const auto sum =
      fold_families({{{.name = "a[1]"}, TestState::disabled, {"linux"}, {"@a"}, {1, 2, 3}, now, {{7, 1}}},
                     {{.name = "a[2]"}, TestState::held, {"rocm"}, {"@b"}, {10, 20, 30}, now - 1h, {{7, 10}}}})
          .at(0);
  check_rows({
      {"harm", fmt::format("{} {} {}", sum.harm.flaky_failures, sum.harm.builds_failed, sum.harm.lost_ms), "11 22 33"},
      {"failures by day", std::to_string(sum.daily.at(7)), "11"},
      {"state", std::string{name_of(sum.state)}, "disabled"},
      {"platforms", show_all(sum.platforms), "linux,rocm"},
      {"owners", show_all(sum.owners), "@a,@b"},
      {"the last failure", format_time(sum.last_failure.value()), "2024-10-04T00:00:00Z"},
  });
}

// a[1-x] and a[2-x] fail.
Ranked described(const std::vector<Test>& relatives) {
  Ranked folded{.test = {.name = "a"}, .members = {test("a[1-x]"), test("a[2-x]")}};
  describe_family(folded, relatives);
  return folded;
}

// "size: value failing/tests"
std::string values_among(const std::vector<Test>& relatives) {
  const auto folded = described(relatives);
  return fmt::format("{}: {}", folded.family_size, show_each(folded.values, ", ", [](const ParameterValue& value) {
                       return fmt::format("{} {}/{}", value.value, value.failing, value.tests);
                     }));
}

TEST_CASE("a family says how many tests with each parameter value fail") {
  std::vector<Test> many;
  while (many.size() < 30) many.push_back({.name = fmt::format("a[0{}]", many.size())});
  const auto kept = described(many).values;
  check_rows({
      {"only its members are known", values_among({}), "2: 1 1/1, 2 1/1, x 2/2"},
      {"a member counts once", values_among({{.name = "a[1-x]"}}), "2: 1 1/1, 2 1/1, x 2/2"},
      {"sets that pass come last in each position", values_among({{.name = "a[1-b]"}, {.name = "a[0-x]"}}),
       "4: 1 1/2, 2 1/1, 0 0/1, x 2/3, b 0/1"},
      {"names that only begin alike", values_among({{.name = "ab[1-x]"}, {.name = "a"}}), "2: 1 1/1, 2 1/1, x 2/2"},
      {"24 values are kept, with those that fail", fmt::format("{} up to {}", kept.size(), kept.back().value),
       "24 up to x"},
  });
}

// The flaky failures of 100 runs, after those of the period before.
std::string trend(std::int64_t failures, std::int64_t before, std::int64_t runs_before = 100, std::int64_t runs = 100) {
  const auto found = trend_of({.runs = runs, .harm = {failures}}, {.runs = runs_before, .harm = {before}});
  return found ? std::string{name_of(*found)} : "none";
}

TEST_CASE("the trend is steady unless the change is beyond a 90% interval") {
  check_rows({
      {"no failure in either period", trend(0, 0), "steady"},
      {"from none to four", trend(4, 0), "steady"},
      {"from none to five", trend(5, 0), "worse"},
      {"from four to none", trend(0, 4), "steady"},
      {"from five to none", trend(0, 5), "better"},
      {"from 100 to 125", trend(125, 100), "steady"},
      {"from 100 to 126", trend(126, 100), "worse"},
      {"twice the failures in twice the runs", trend(200, 100, 50), "steady"},
      {"as many in twice the runs", trend(100, 100, 50), "better"},
      {"no run before", trend(5, 0, 0), "none"},
      {"no run now", trend(0, 5, 100, 0), "none"},
  });
}

}  // namespace
}  // namespace deflake::tables::ranking_test
