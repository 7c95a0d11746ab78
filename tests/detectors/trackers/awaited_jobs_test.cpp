#include "detectors/trackers/awaited_jobs.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/facts.hpp"

namespace deflake::detectors::awaited_jobs_test {
namespace {

using tables::check_rows;
using Runs = std::vector<Run>;

Run job(const char* name, const char* variant = "") {
  return {.platform = "linux", .variant = variant, .job = name, .by = {.trusted = true}};
}

Run shard(const char* name, std::int64_t number) {
  auto run = job(name);
  run.shard = number;
  run.shards = 2;
  return run;
}

std::string awaited(const Runs& own, const EarlierPushes& earlier, const Settings& settings = {}) {
  return join(awaited_jobs(own, earlier, settings), "; ");
}

TEST_CASE("a status waits for the jobs that half of the earlier pushes had") {
  const Runs both{job("lint"), job("unit")};
  const Runs lint{job("lint")};
  auto local = job("unit");
  local.change.branch = "local/main";
  check_rows({
      {"all have reported", awaited(both, {{both}}), ""},
      {"half had it", awaited(lint, {{both, lint}}), "unit on linux"},
      {"a third had it", awaited(lint, {{both, lint, lint}}), ""},
      {"the others may yet have it", awaited(lint, {{both, lint, lint}, false}), "unit on linux"},
      {"a person's run", awaited({job("lint"), local}, {{both}}), "unit on linux"},
      {"only a person's run", awaited({local}, {}), "a job of CI that runs the tests"},
      {"a variant is renamed", awaited({job("a", "3.13")}, {{{job("a", "3.12")}}}), ""},
      {"a variant is missing", awaited({job("a", "x")}, {{{job("a", "x"), job("a", "y")}}}),
       "another variant of a on linux"},
      {"shards go by one name", awaited({shard("t (2, 2)", 2)}, {{{shard("t (1, 2)", 1)}}}), ""},
      {"it is optional", awaited(lint, {{both}}, {.optional_jobs = {"un*"}}), ""},
      {"others are named", awaited(lint, {{both}}, {.expected_jobs = {"lint", "docs"}}), "docs"},
      {"a named job's legs", awaited({job("a [1]")}, {{{job("a [1]"), job("a [2]")}}}, {.expected_jobs = {"a"}}),
       "a [2] on linux"},
  });
}

TEST_CASE("a push is compared with those for which CI starts the same jobs") {
  const auto push = [](const char* commit, Change change) {
    return Run{.commit = commit, .change = std::move(change), .by = {.trusted = true}};
  };
  const auto trunk = push("trunk", {.trunk = true});
  const auto pull = push("pull", {.pr = 1});
  const auto queue = push("queue", {.branch = "gh-readonly-queue/main/pr-1", .pr = 1});
  const auto alike = [&](Change change, const Runs& earlier) {
    return join(pushes_alike(Runs{push("own", std::move(change))}, earlier), " ");
  };
  check_rows({
      {"trunk", alike({.trunk = true}, {queue, pull, trunk}), "trunk"},
      {"a pull request", alike({.pr = 2}, {queue, pull, pull, trunk}), "pull"},
      {"a branch, which may become one", alike({.branch = "work"}, {push("branch", {.branch = "b"}), pull}), "pull"},
      {"the queue", alike(queue.change, {queue, pull, trunk}), "queue"},
      {"the first pull request", alike({.pr = 2}, {trunk}), "trunk"},
  });
}

}  // namespace
}  // namespace deflake::detectors::awaited_jobs_test
