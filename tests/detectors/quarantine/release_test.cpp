#include "detectors/quarantine/release.hpp"

#include <random>

#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

using namespace std::chrono_literals;

const Settings settings;

// Gives a watch one run an hour.
struct History {
  TrackRecord record;
  Observation next{.time = TimePoint{std::chrono::days{20'000}}};

  History& add(const Attempts& attempts, int times = 1, bool known = true) {
    for (next.attempts = attempts, next.known = known; times > 0; --times) {
      ++next.run;
      next.time += 1h;
      observe(record, next, settings);
    }
    return *this;
  }
  History& flake_every(int runs, int times) {
    while (times-- > 0) add("P", runs - 1).add("FP");
    return *this;
  }
};

TEST_CASE("the streak asked for fits the test's own rate") {
  CHECK(passes_needed(0.3, settings) == 30);
  CHECK(passes_needed(0.05, settings) == 135);
  CHECK(passes_needed(0.003, settings) == 1000);
  CHECK(passes_needed(History{}.flake_every(3, 40).record, settings) == 35);
  CHECK(passes_needed(History{}.flake_every(143, 5).record, settings) == 1000);
  CHECK(passes_needed(History{}.flake_every(1, 2).record, settings) > 700);
}

TEST_CASE("a test that is still flaky is seldom released") {
  for (const double rate : {0.01, 0.05, 0.3}) {
    std::mt19937 random{7};
    int released = 0;
    for (int life = 0; life < 100; ++life) {
      History history;
      history.add("FP");
      for (int run = 0; run < 1500 && !consider_releasing(history.record, settings); ++run) {
        history.add(static_cast<double>(random()) < rate * static_cast<double>(std::mt19937::max()) ? "FP" : "P");
      }
      released += consider_releasing(history.record, settings) ? 1 : 0;
    }
    CHECK(released <= 10);
  }
}

TEST_CASE("only a known failure restarts the streak, and a retry's pass is no part of it") {
  CHECK(History{}.add("FP").add("P", 5).add("F", 1, false).record.passes == 5);
  CHECK(History{}.add("FP").add("P", 5).add("F").record.passes == 0);
  CHECK(History{}.add("PPFFPPP").record.passes == 2);
  CHECK(History{}.add("PPFFPPP").record.first_tries == 5);
}

TEST_CASE("a streak must span a day") {
  History history;
  history.flake_every(3, 40).add(Attempts(500, 'P'));
  CHECK_FALSE(consider_releasing(history.add("P", 23).record, settings));
  CHECK(consider_releasing(history.add("P").record, settings).value().reason ==
        "Passed 524 times in a row on  in the past 24 hours; it had failed 40 of 120 runs");
}

TEST_CASE("passes alone count only for a test that failed alone, or is skipped elsewhere") {
  CHECK(History{}.add("FP").add("ppp").record.passes == 0);
  CHECK(History{}.add("Ffp").add("ppp").record.passes == 3);
  History skipped;
  skipped.add("FP").record.last_skipped = skipped.next.time;
  CHECK(skipped.add("ppp").record.passes == 3);
  CHECK(skipped.add("P").add("ppp").record.passes == 4);
}

TEST_CASE("each reopening lengthens the streak, and progress says how long it will take") {
  History history;
  history.flake_every(3, 40).add("P", 2).record.reopenings = 2;
  CHECK(progress_of(history.record, history.next.time, settings).summary == "2 of 70 passes, about 3 days");
}

}  // namespace
}  // namespace deflake::detectors
