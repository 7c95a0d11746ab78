#include "detectors/causes/proving.hpp"

#include "detectors/causes/keeping.hpp"
#include "tests/support/catch.hpp"

namespace deflake::detectors {

TEST_CASE("a reproducer that always fails needs a handful of passes, and a rare one many") {
  const auto needed = [](FlakeCause cause, Counts reproduced, Counts control = {}) {
    return passes_to_prove({.cause = cause, .reproduced = reproduced, .control = control}, {});
  };
  CHECK(needed(FlakeCause::polluted, {0, 5}) == 8);
  CHECK(needed(FlakeCause::polluted, {0, 50}) == 5);
  CHECK(needed(FlakeCause::chance, {45, 5}) == 134);
  CHECK(needed(FlakeCause::seed, {0, 9}, {45, 5}) == 134);
  CHECK(needed(FlakeCause::chance, {998, 2}) == 1000);
}

TEST_CASE("only a confirmed reproducer of the test's own flake can prove") {
  const Diagnosis sound{.cause = FlakeCause::polluted, .reproduced = {0, 5}};
  CHECK(can_prove(sound));
  for (const auto spoil : {+[](Diagnosis& d) { d.cause.reset(); }, +[](Diagnosis& d) { d.is_its_flake = false; },
                           +[](Diagnosis& d) { d.leaves_files = true; },
                           +[](Diagnosis& d) {
                             d.reproduced = {200, 1};
                           }}) {
    auto spoilt = sound;
    spoil(spoilt);
    CHECK_FALSE(can_prove(spoilt));
  }
}

TEST_CASE("a bad seed is tried once, and then any") {
  const Diagnosis diagnosis{.cause = FlakeCause::seed, .reproducer = {.seeds = {{SeedKind::hash, 3}}}};
  CHECK(conditions_of_proof(diagnosis, 0).seeds.size() == 1);
  CHECK(conditions_of_proof(diagnosis, 1).seeds.empty());
}

TEST_CASE("passes add up only under the same conditions, and a failure stands") {
  const FixTrial earlier{.diagnosis = DecisionId{1}, .counts = {4, 0}};
  CHECK(add_to_trial(earlier, {.diagnosis = DecisionId{1}, .counts = {3, 0}, .passes_needed = 7}).is_proof());
  CHECK_FALSE(add_to_trial(earlier, {.counts = {3, 0}, .passes_needed = 7}).is_proof());
  CHECK_FALSE(
      add_to_trial(FixTrial{.counts = {0, 1}}, {.diagnosis = DecisionId{1}, .counts = {9, 0}, .passes_needed = 7})
          .is_proof());
}

TEST_CASE("a proof arrives with its own change, and not with another that names the issue") {
  const FixTrial proof{.commit = "a", .pr = 7};
  const auto on_trunk = [](const char* commit, std::optional<std::int64_t> merged) {
    return Run{.commit = commit, .change = {.trunk = true}, .merged_pr = merged};
  };
  CHECK(brings_trial(on_trunk("a", {}), proof, false));
  CHECK(brings_trial(on_trunk("b", 7), proof, false));
  CHECK(brings_trial(on_trunk("b", {}), proof, true));
  CHECK_FALSE(brings_trial(on_trunk("b", {}), proof, false));
  CHECK_FALSE(brings_trial(on_trunk("b", 8), proof, true));
  CHECK_FALSE(brings_trial({.commit = "a"}, proof, true));
}

TEST_CASE("an order that is dear to keep is kept as far as its failures") {
  Order order{{1_test, 2_test, 3_test}, {4_test}, {6_test, 5_test}};
  std::vector<Worker> workers{{}, {}, {{{SeedKind::hash, 9}}}};
  keep_up_to_failures(order, workers, {2_test, 6_test});
  CHECK(order == Order{{1_test, 2_test}, {6_test}});
  CHECK((workers.size() == 2 && workers[1].seeds.at(SeedKind::hash) == 9));
}

}  // namespace deflake::detectors
