#include "model/trackers/job_issue.hpp"

#include <string>

#include "tests/support/facts.hpp"

namespace deflake::tables::job_issue_test {
namespace {

TEST_CASE("an issue's job has three parts") {
  const auto parts = [](const char* job) { return join(JobIssue{.job = job}.parts(), "|"); };
  check_rows({
      {"all are given", parts("pull / linux / test (slow)"), "pull|linux|test (slow)"},
      {"the end is left out", parts("pull/linux"), "pull|linux|"},
      {"the last keeps its slashes", parts("pull / linux / test (a/b)"), "pull|linux|test (a/b)"},
  });
}

bool covers(const char* named, const char* job = "pull / linux / test (slow, 1, 5)") {
  return JobIssue{.job = named}.covers(job);
}

TEST_CASE("an issue covers the jobs of its workflow and platform, or one config of them") {
  check_rows<bool>({
      {"a name of two parts", covers("perf / test (slow)", "perf / test (slow, 1, 5)"), true},
      {"another config of such a name", covers("perf / test (slow)", "perf / test (slower, 1, 5)"), false},
      {"the whole name", covers("pull / linux / test (slow, 1, 5)"), true},
      {"its config, for every shard", covers("pull / linux / test (slow)"), true},
      {"another config", covers("pull / linux / test (default)"), false},
      {"a config that only begins alike", covers("pull / linux / test (slo)"), false},
      {"its platform", covers("pull / linux"), true},
      {"its platform's tests", covers("pull / linux / test"), true},
      {"its platform's build, which the tests need", covers("pull / linux / build"), true},
      {"both", covers("pull / linux / build-and-test"), true},
      {"another job there", covers("pull / linux / docs"), false},
      {"a platform's name may end in its stage", covers("pull / linux-build", "pull / linux-test / test"), true},
      {"another platform", covers("pull / rocm"), false},
      {"another workflow", covers("trunk / linux"), false},
      {"a workflow alone is not all its platforms", covers("pull"), false},
      {"but it is a job with a plain name", covers("lint", "lint"), true},
      {"no name covers nothing", covers("", ""), false},
  });
}

}  // namespace
}  // namespace deflake::tables::job_issue_test
