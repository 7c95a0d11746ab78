#include "detectors/quarantine/release.hpp"

#include <random>

#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

using namespace std::chrono_literals;

const Settings settings;

// Gives a track record one run an hour.
struct History {
  TrackRecord record;
  Run next{.change = {.trunk = true}, .time = TimePoint{std::chrono::days{20'000}}};

  History& add(const Attempts& attempts, int times = 1, bool known = true) {
    for (; times > 0; --times) {
      ++next.id;
      next.time += 1h;
      count_run(record, next, {{{attempts, known}}}, false, settings);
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
  CHECK(passes_needed(History{}.flake_every(3, 40).record, settings) == 36);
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
        "Passed 524 times in a row on  over 24 hours; it had failed 40 of 120 runs");
}

TEST_CASE("passes alone count only for a test that failed alone, or is skipped elsewhere") {
  CHECK(History{}.add("FP").add("ppp").record.passes == 0);
  CHECK(History{}.add("Ffp").add("ppp").record.passes == 0);
  CHECK(History{}.add("Ffp").add("pfp").add("ppp").record.passes == 3);
  History skipped;
  skipped.add("FP").record.last_skipped = skipped.next.time;
  CHECK(skipped.add("ppp").record.passes == 3);
  CHECK(skipped.add("P").add("ppp").record.passes == 4);
}

TEST_CASE("a long record takes longer odds, at the same rate") {
  const auto needed = [](std::int64_t runs) {
    return passes_needed(TrackRecord{.failed_first_tries = runs / 10, .span = runs}, settings);
  };
  CHECK(passes_needed(0.1, settings) == 73);
  CHECK(needed(100'000) == 140);
}

TEST_CASE("each reopening lengthens the streak, and progress says how long it will take") {
  History history;
  history.flake_every(3, 40).add("P", 2).record.reopenings = 2;
  CHECK(progress_of(history.record, history.next.time, settings).summary == "2 of 72 passes, about 3 days");
}

TEST_CASE("a test's flake rate is on the high side while little is known") {
  const TrackRecord young{.failed_first_tries = 1, .span = 1};
  CHECK(flake_rate(nullptr, settings) == 0.003);
  CHECK(flake_rate(&young, settings) == 2.0 / 32);
}

// It needs 36 passes.
TrackRecord often_flaky() { return History{}.flake_every(3, 40).record; }

TEST_CASE("a release takes the whole streak") {
  auto record = often_flaky();
  record.last_pass = record.first_pass + 24h;
  record.passes = 35;
  CHECK_FALSE(consider_releasing(record, settings));
  record.passes = 36;
  CHECK(consider_releasing(record, settings));
}

TEST_CASE("a proof releases its test when the change reaches trunk") {
  struct Row {
    const char* what;
    FixProof proof;
    Run run;
    bool claims_fix;
    bool expected;
  };
  const Change main_line{.trunk = true};
  const FixProof proof{36, "fix", 7};
  for (const auto& row : std::vector<Row>{
           {"its own commit", proof, {.commit = "fix", .change = main_line}, false, true},
           {"a merge of it", proof, {.commit = "m", .change = main_line, .head = "fix"}, false, true},
           {"its pull request, squashed", proof, {.commit = "m", .change = main_line, .merged_pr = 7}, false, true},
           {"a commit that claims the fix", proof, {.commit = "m", .change = main_line}, true, true},
           {"another pull request", proof, {.commit = "m", .change = main_line, .merged_pr = 8}, false, false},
           {"any commit, where the proof had no pull request",
            {36, "fix"},
            {.commit = "m", .change = main_line},
            false,
            false},
           {"not yet on trunk", proof, {.commit = "fix"}, true, false},
           {"a pass too few", {35, "fix"}, {.commit = "fix", .change = main_line}, false, false},
           {"passes of no known push", {36}, {.commit = "m", .change = main_line}, false, false}}) {
    INFO(row.what);
    auto record = often_flaky();
    record.proof = row.proof;
    CHECK(consider_proof(record, row.run, row.claims_fix, settings).has_value() == row.expected);
  }
}

TEST_CASE("a proof is used once, and not by a run in which the test fails") {
  auto record = often_flaky();
  record.platform = "linux";
  record.proof = {36, "fix"};
  const Run merged{.commit = "fix", .change = {.trunk = true}};
  CHECK_FALSE(count_toward_release(record, merged, {{{"FP"}}}, false, settings));
  CHECK(count_toward_release(record, merged, {{{"P"}}}, false, settings).value().reason ==
        "Its fix passed 36 times in a row on linux at fix, and has reached trunk");
  CHECK_FALSE(count_toward_release(record, merged, {{{"P"}}}, false, settings));
}

TEST_CASE("an imported entry for all platforms closes with the last on which it was seen") {
  Quarantine entry{.listing = {.origin = Origin::imported, .manual = ManualListing{}}};
  std::vector<TrackRecord> records{{.platform = "linux", .passes = 1000}, {.platform = "rocm"}};
  release_imported(entry, records[0], records, {});
  CHECK(entry.listing.except_platforms() == Platforms{"linux"});
  CHECK(records[0].passes == 0);
  release_imported(entry, records[1], records, {});
  CHECK_FALSE(entry.listing.is_open());
}

}  // namespace
}  // namespace deflake::detectors
