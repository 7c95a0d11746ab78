#include "model/runs/run_parameters.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "model/runs/parameters.hpp"
#include "tests/support/catch.hpp"

namespace deflake {
namespace {

const auto now = parse_time("2025-06-01T12:00:00Z").value();

std::string refusal(Parameters parameters) {
  parameters.try_emplace("commit", "c0ffee");
  const auto run = parse_run(parameters, now);
  return run ? "(accepted)" : run.error().detail;
}

TEST_CASE("a run's parameters have one spelling each") {
  const auto run = parse_run({{"commit", "C0FFEE\n"},
                              {"platform", " ROCm"},
                              {"branch", "refs/heads/fix/a"},
                              {"pr", "false"},
                              {"shard", "3/40"},
                              {"fixes", "#12, 34"},
                              {"list_version", "W/\"7\""},
                              {"attempt", ""}},
                             now)
                       .value();
  CHECK(run.commit == "c0ffee");
  CHECK(run.platform == "rocm");
  CHECK(run.change.branch == "fix/a");
  CHECK_FALSE(run.change.pr);
  CHECK(run.shard == 3);
  CHECK(run.shards == 40);
  CHECK(run.fixes == std::vector<std::int64_t>{12, 34});
  CHECK(run.list_version == 7);
  CHECK_FALSE(run.attempt);
  CHECK(run.time == now);
}

TEST_CASE("a bad parameter is named, with what it must be") {
  CHECK(refusal({{"commit", ""}}) == "'commit' is required: add ?commit=SHA, naming the code that was tested");
  CHECK(refusal({{"commit", "$GITHUB_SHA"}}) ==
        "'commit' must be the id of a commit, as `git rev-parse HEAD` prints it, not '$GITHUB_SHA'");
  CHECK(refusal({{"shard", "5/4"}}) == "'shard' must be a shard and the number of shards, such as 3/40, not '5/4'");
  CHECK(refusal({{"attempt", "two"}}) == "'attempt' must be a whole number of 0 or more, not 'two'");
  CHECK(refusal({{"partial", "maybe"}}) == "'partial' must be true or false, not 'maybe'");
  CHECK(refusal({{"job", "a\nb"}}) == "'job' must be UTF-8 text without control characters, not 'a b'");
  CHECK(refusal({{"time", "2025-06-02T12:00:01Z"}}) ==
        "'time' must be no more than a day ahead of the server's clock, not '2025-06-02T12:00:01Z'");
  CHECK(refusal({{"time", "2025-06-02T12:00:00Z"}}) == "(accepted)");
}

}  // namespace
}  // namespace deflake
