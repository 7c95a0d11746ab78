#include "model/runs/change.hpp"

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::change_test {
namespace {

TEST_CASE("two runs are of one change by trunk, then by pull request, then by branch") {
  const Change pull{.branch = "topic", .pr = 1};
  check_rows<bool>({
      {"two trunk branches", same_change(trunk, {.trunk = true, .branch = "release"}), true},
      {"trunk and a fork's main", same_change(trunk, {.branch = "main"}), false},
      {"the other way round", same_change({.branch = "main"}, trunk), false},
      {"one branch", same_change(topic, topic), true},
      {"two branches", same_change(topic, other_topic), false},
      {"a branch and its pull request", same_change(topic, pull), true},
      {"one pull request under two names", same_change(pull, {.branch = "1/merge", .pr = 1}), true},
      {"two pull requests from branches of one name", same_change(pull, {.branch = "topic", .pr = 2}), false},
  });
}

std::string queued(std::string_view branch) {
  const auto found = queued_change(branch);
  return found ? join_present({fmt::format("#{}", found->pr), found->base}, " on ") : "none";
}

TEST_CASE("a merge queue's branch names its pull request, and may name its base") {
  const std::string base(40, 'a');
  check_rows({
      {"GitHub's", queued("gh-readonly-queue/main/pr-12-" + base), "#12 on " + base},
      {"as a ref, for a branch with a slash", queued("refs/heads/gh-readonly-queue/release/2/pr-12-" + base),
       "#12 on " + base},
      {"a short hash is no base", queued("gh-readonly-queue/main/pr-12-" + base.substr(1)), "#12"},
      {"Trunk's", queued("trunk-merge/pr-12/0b1c"), "#12"},
      {"no number", queued("trunk-merge/pr-x"), "none"},
      {"someone's own branch", queued("ada/trunk-merge/pr-12"), "none"},
  });
}

}  // namespace
}  // namespace deflake::tables::change_test
