#include "detectors/door/findings.hpp"

#include "tests/support/catch.hpp"
#include "util/names.hpp"

namespace deflake::detectors {
namespace {

Run push_of_change(std::int64_t number) {
  return {.commit = fmt::format("c{}", number),
          .platform = "linux",
          .change = {.branch = "topic", .pr = 7},
          .commit_id = CommitId{number},
          .by = {.trusted = true}};
}

// The runs of one change, each judged by those before it.
struct ChangeAtTheDoor {
  std::string run(const Run& run, const Attempts& repeats) {
    const VettedTest vetted{.why = why, .repeats = repeats, .at_base = at_base};
    const auto open = open_findings(past, run);
    auto finding = judge_at_the_door(run, &vetted, open.empty() ? nullptr : &open.begin()->second, known, {});
    if (!finding) return "nothing";
    finding->test.id = 1_test;
    past.push_back({*finding, run});
    return std::string{name_of(finding->state)};
  }

  Suspicion why = Suspicion::is_new;
  TestPast known;
  Attempts at_base;
  std::vector<PastFinding> past;
};

constexpr auto half_failed = "FPFPFP";  // 14 passes clear it.
constexpr auto seven_passes = "PPPPPPP";

}  // namespace

TEST_CASE("a finding stays until one later push has passed enough") {
  ChangeAtTheDoor change;
  CHECK(change.run(push_of_change(2), half_failed) == "found");
  CHECK(change.run(push_of_change(2), Attempts(100, 'P')) == "standing");
  CHECK(change.run(push_of_change(3), seven_passes) == "standing");
  CHECK(change.run(push_of_change(4), seven_passes) == "standing");
  CHECK(change.run(push_of_change(4), seven_passes) == "cleared");
  CHECK(change.run(push_of_change(5), "") == "nothing");
  CHECK(change.run(push_of_change(2), seven_passes) == "standing");
}

TEST_CASE("one failure on a later push finds it again, even in an old test") {
  ChangeAtTheDoor change{Suspicion::flaked, {.trunk_runs = 312}};
  CHECK(change.run(push_of_change(2), "PPFP") == "nothing");
  CHECK(change.run(push_of_change(2), half_failed) == "found");
  CHECK(change.past.back().finding.reason.starts_with("Failed 3 of 6 here, 0 of 312 on trunk. "));
  CHECK(change.run(push_of_change(3), "PPFP") == "found");
}

TEST_CASE("no other job, fork or older push clears a finding") {
  const auto after = [](const std::function<void(Run&)>& differ) {
    ChangeAtTheDoor change;
    change.run(push_of_change(2), half_failed);
    auto other = push_of_change(3);
    differ(other);
    change.run(other, Attempts(100, 'P'));
    return change.run(push_of_change(4), "");
  };
  CHECK(after([](Run& /*run*/) {}) == "nothing");
  CHECK(after([](Run& run) { run.job = "other"; }) == "standing");
  CHECK(after([](Run& run) { run.platform = "macos"; }) == "standing");
  CHECK(after([](Run& run) { run.variant = "py3.9"; }) == "standing");
  CHECK(after([](Run& run) { run.change.pr = 8; }) == "standing");
  CHECK(after([](Run& run) { run.by.trusted = false; }) == "standing");
  CHECK(after([](Run& run) { run = push_of_change(1); }) == "standing");
}

TEST_CASE("who is to blame goes by history, and else by the base") {
  using enum Suspicion;
  struct Case {
    Suspicion why;
    TestPast known;
    Attempts at_base;
    const char* state;
  };
  for (const auto& row : std::vector<Case>{{flaked, {.trunk_runs = 3}, "", "found"},
                                           {flaked, {.trunk_runs = 2}, "", "undecided"},
                                           {flaked, {.trunk_runs = 50, .trunk_failures = 1}, "", "undecided"},
                                           {flaked, {}, "PPPP", "found"},
                                           {flaked, {}, "PPFP", "flaky_before"},
                                           {flaked, {.was_flaky = true}, "", "flaky_before"},
                                           {edited, {}, "", "found"},
                                           {edited, {.was_flaky = true}, "", "flaky_before"},
                                           {is_new, {.was_flaky = true}, "", "found"},
                                           {is_new, {.waiver = "Waived"}, "", "waived"}}) {
    CAPTURE(row.why, row.at_base, row.known.trunk_runs);
    CHECK(ChangeAtTheDoor{row.why, row.known, row.at_base}.run(push_of_change(1), half_failed) == row.state);
  }
}

TEST_CASE("a test was flaky before by its flakes on other changes, unless it was cured long ago") {
  const Project project{.time = TimePoint{std::chrono::days{100}}};
  const auto flake = [](std::int64_t pr, std::int64_t error) {
    return PastFailure{.failure = {.signatures = {SignatureId{error}}, .flakes = 1},
                       .commit = "other",
                       .change = {.pr = pr},
                       .time = TimePoint{std::chrono::days{10}}};
  };
  const auto was = [&](const std::vector<PastFailure>& flakes, const Quarantine& entry = {}) {
    return was_flaky_before(flakes, entry, SignatureId{1}, push_of_change(1), project);
  };
  CHECK(was({flake(8, 1)}));
  CHECK(!was({flake(7, 1), flake(7, 1)}));
  CHECK(!was({flake(8, 2)}));
  CHECK(was({flake(8, 2), flake(9, 2)}));
  CHECK(was({}, {.listing = {.automatic = {"macos"}}}));
  CHECK(!was({flake(8, 1)}, {.releases = {{"linux", {.time = TimePoint{std::chrono::days{20}}}}}}));
}

}  // namespace deflake::detectors
