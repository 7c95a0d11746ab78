#include "detectors/door/repeats.hpp"

#include <random>

#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

Attempts passing(std::size_t count) { return Attempts(count, 'P'); }  // NOLINT(modernize-return-braced-init-list)

// The share of tests that fail at this rate and are found flaky.
double share_caught(Suspicion why, double rate) {
  constexpr int tests = 2000;
  std::mt19937 dice{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same each time.
  int caught = 0;
  for (int test = 0; test < tests; ++test) {
    VettedTest vetted{.why = why};
    while (weigh_repeats(vetted, {}) == Vetted::open)
      vetted.repeats += static_cast<double>(dice()) < rate * static_cast<double>(std::mt19937::max()) ? 'F' : 'P';
    caught += weigh_repeats(vetted, {}) == Vetted::flaky;
  }
  return static_cast<double>(caught) / tests;
}

}  // namespace

TEST_CASE("repeats are weighed by why the test is vetted") {
  using enum Suspicion;
  struct Case {
    Suspicion why;
    bool flaked_in_job;
    Attempts repeats;
    Vetted answer;
  };
  for (const auto& row : std::vector<Case>{{is_new, false, passing(58), Vetted::open},
                                           {is_new, false, passing(59), Vetted::sound},
                                           {is_new, false, passing(58) + "FP", Vetted::flaky},
                                           {is_new, true, "", Vetted::flaky},
                                           {edited, false, passing(61), Vetted::sound},
                                           {edited, false, "FFFP" + passing(100), Vetted::open},
                                           {edited, true, passing(130), Vetted::sound},
                                           {edited, true, "PPFP", Vetted::flaky},
                                           {flaked, true, passing(14), Vetted::open},
                                           {flaked, true, passing(15), Vetted::sound},
                                           {flaked, true, "PFPPFP", Vetted::open},
                                           {flaked, true, "PFPPFPFP", Vetted::flaky}}) {
    CAPTURE(row.why, row.repeats);
    CHECK(weigh_repeats({.why = row.why, .flaked_in_job = row.flaked_in_job, .repeats = row.repeats}, {}) ==
          row.answer);
  }
}

TEST_CASE("the sequential test has the error rates that it is built for") {
  CHECK(share_caught(Suspicion::is_new, 0.05) > 0.93);
  CHECK(share_caught(Suspicion::edited, 0.05) > 0.93);
  CHECK(share_caught(Suspicion::edited, 0.002) < 0.02);
  CHECK(share_caught(Suspicion::flaked, 0.2) > 0.93);
  CHECK(share_caught(Suspicion::flaked, 0.02) < 0.02);
}

TEST_CASE("a flake is repeated until its rate is roughly known, and a finding until it is cleared or seen again") {
  const auto needs = [](const Attempts& repeats, std::int64_t to_clear = 0) {
    return needs_repeats({.why = Suspicion::is_new, .repeats = repeats}, to_clear, {});
  };
  CHECK((needs("FPFP") && !needs("FPFPFP")));
  CHECK((needs("F" + passing(18)) && !needs("F" + passing(19))));
  CHECK((needs(passing(89), 90) && needs(passing(58), 9) && !needs(passing(59), 9) && !needs("FPFPFP", 90)));
}

TEST_CASE("a rarer flake takes more passes to clear") {
  CHECK(passes_to_clear(1, 60, {}) == 90);
  CHECK(passes_to_clear(4, 20, {}) == 35);
  CHECK(passes_to_clear(19, 20, {}) == 7);
}

TEST_CASE("the budget is half the job, within bounds") {
  CHECK((budget_for(3, {}) == 60 && budget_for(400, {}) == 200 && budget_for(7200, {}) == 600));
  CHECK(budget_for(3, {.door_max_seconds = 0}) == 0);
}

}  // namespace deflake::detectors
