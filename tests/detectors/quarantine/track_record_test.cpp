#include "detectors/quarantine/track_record.hpp"

#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::track_record_test {

std::string outline(const TrackedRun& tracked) {
  std::string text = tracked.left_out ? "left out" : "";
  for (const auto& variant : tracked.variants) text += variant.attempts + (variant.known ? " known" : "");
  return text;
}

struct RunRow {
  const char* what;
  Run run;
  Results results;
  std::string_view expected;
};
const Failure known{.test = 1_test, .attempts = "FP", .signatures = {1_signature}};
const Failure of_machine{.test = 1_test, .attempts = "F", .signatures = {1_signature}, .infrastructure = "DNS"};
const RunPart ran{.ran = {1_test}};

TEST_CASE("what of a run bears on a test's track record") {
  const TrackRecord record{.subject = 1_test, .variants = {""}, .signatures = {1_signature}};
  const Results skips{.parts = {{.skipped = {1_test}}}, .tests = {1_test}};
  for (const auto& row : std::vector<RunRow>{
           {"each repeat that passed", {}, {{{.ran = {1_test}, .repeats = {{1_test, 3}}}}}, "PPP"},
           {"a pass alone", {}, {{{.isolated = true, .ran = {1_test}}}}, "p"},
           {"not a pass in a variant where it never flaked", {}, {{{.variant = "py3", .ran = {1_test}}}}, ""},
           {"not a crashed run's pass", {}, {{{.reliable = false, .ran = {1_test}}}}, ""},
           {"its known failure", {}, {{ran}, {known}}, "FP known"},
           {"another failure", {}, {{ran}, {{.test = 1_test, .attempts = "F", .signatures = {2_signature}}}}, "F"},
           {"not the machine's failure", {}, {{ran}, {of_machine}}, ""},
           {"a skip", {}, skips, "left out"},
           {"not a skip in an isolated run", {.isolated = true}, skips, ""},
           {"its absence from a job that skips listed tests", {.list_mode = ListMode::skip}, {}, "left out"},
           {"not its absence from another job", {}, {}, ""}}) {
    INFO(row.what);
    CHECK(outline(tracked_run(record, row.run, row.results)) == row.expected);
  }
}

TEST_CASE("the tests of an imported entry count as one") {
  const RunPart both{.ran = {1_test, 2_test}, .repeats = {{1_test, 3}, {2_test, 2}}};
  for (const auto& row :
       std::vector<RunRow>{{"it passes as often as the least run", {}, {{both}}, "PP"},
                           {"any failure is its own", {}, {{both}, {{.test = 2_test, .attempts = "F"}}}, "F known"},
                           {"not another test's", {}, {{both}, {{.test = 3_test, .attempts = "F"}}}, "PP"},
                           {"with the machine's failure nothing counts", {}, {{both}, {of_machine}}, ""},
                           {"all were skipped", {}, {}, "left out"},
                           {"but not by an isolated run", {.isolated = true}, {}, ""}}) {
    INFO(row.what);
    CHECK(outline(tracked_run(std::set{1_test, 2_test}, row.run, row.results)) == row.expected);
  }
}

TEST_CASE("which attempts count toward the rate, the streak and a proof") {
  struct Row {
    const char* what;
    TrackedRun::Variant seen;
    bool claims_fix;
    bool trunk;
    const char* expected;
  };
  for (const auto& row : std::vector<Row>{
           {"passes", {"PP"}, false, false, "0 of 2 failed, streak 7, proof 0"},
           {"a known failure restarts the streak, and its retries are no first tries",
            {"FFP", true},
            false,
            false,
            "1 of 1 failed, streak 0, proof 0"},
           {"another failure counts for nothing", {"FP"}, false, false, "0 of 0 failed, streak 5, proof 0"},
           {"while trunk is broken it says nothing of the rate",
            {"F", true, true},
            false,
            false,
            "0 of 0 failed, streak 0, proof 0"},
           {"passes alone", {"pp"}, false, false, "0 of 0 failed, streak 5, proof 0"},
           {"passes alone, once it has failed alone", {"fpp", true}, false, false, "1 of 2 failed, streak 1, proof 0"},
           {"a claimed fix's passes", {"PP"}, true, false, "0 of 0 failed, streak 5, proof 2"},
           {"any failure restarts a proof", {"PPFPP"}, true, false, "0 of 0 failed, streak 5, proof 1"},
           {"a fix that has reached trunk", {"PP"}, true, true, "0 of 2 failed, streak 7, proof 0"}}) {
    INFO(row.what);
    TrackRecord r{.passes = 5};
    count_run(r, {.commit = "a", .change = {.trunk = row.trunk}}, {{row.seen}}, row.claims_fix, {});
    CHECK(fmt::format("{} of {} failed, streak {}, proof {}", r.failed_first_tries, r.first_tries, r.passes,
                      r.proof.passes) == row.expected);
  }
}

TEST_CASE("a proof is of one push") {
  const auto after = [](const Run& run) {
    TrackRecord record{.proof = {10, "head"}};
    count_run(record, run, {{{"P"}}}, true, {});
    return record.proof.passes;
  };
  CHECK(after({.commit = "head"}) == 11);
  CHECK(after({.commit = "merge", .head = "head"}) == 11);
  CHECK(after({.commit = "next"}) == 1);
}

TEST_CASE("results that come late leave a newer streak be, and add nothing to it") {
  const TimePoint noon{std::chrono::hours{12}};
  const auto streak_after = [&](const char* attempts, TimePoint time) {
    TrackRecord record{.last_failure = noon - Duration{10}, .passes = 5, .first_pass = noon};
    count_run(record, {.time = time}, {{{attempts, true}}}, false, {});
    return record.passes;
  };
  CHECK(streak_after("F", noon) == 0);
  CHECK(streak_after("F", noon - Duration{1}) == 5);
  CHECK(streak_after("P", noon - Duration{10}) == 6);
  CHECK(streak_after("P", noon - Duration{11}) == 5);
}

TEST_CASE("passes alone count where it has been skipped, and for a day not run, among its neighbours") {
  const TimePoint day{std::chrono::hours{24}};
  CHECK(isolated_passes_count({.last_skipped = day}, day, {}));
  CHECK_FALSE(isolated_passes_count({.last_skipped = day}, day - Duration{1}, {}));
  CHECK_FALSE(isolated_passes_count({}, day, {}));
}

TEST_CASE("a record learns from flakes, and counts each earlier run's once") {
  const std::vector<PastFailure> flakes{{{.run = 3_run, .variant = "py3", .signatures = {2_signature}}},
                                        {{.run = 1_run, .signatures = {1_signature}}}};
  TrackRecord fresh{.platform = "linux"};
  learn_from_flakes(fresh, {}, flakes, 3_run);
  learn_from_flakes(fresh, {}, flakes, 3_run);
  CHECK(fresh.signatures == std::set{1_signature, 2_signature});
  CHECK(fresh.variants.size() == 2);
  CHECK(fresh.failed_first_tries == 1);

  TrackRecord listed{.platform = "linux"};
  learn_from_flakes(listed, {.listing = {.automatic = {"linux"}}, .signatures = {1_signature}}, flakes, 4_run);
  CHECK(listed.signatures == std::set{1_signature});
  CHECK(listed.variants.size() == 1);
}

TEST_CASE("an imported entry last failed when it was listed, until a run says more") {
  const Listing listing{.since = TimePoint{Duration{5}}};
  const auto begun = [&](TrackRecord record, std::int64_t time) {
    begin_imported_record(record, listing, {.time = TimePoint{Duration{time}}});
    return record.last_failure.time_since_epoch().count();
  };
  CHECK(begun({}, 9) == 5);
  CHECK(begun({}, 3) == 3);
  CHECK(begun({.first_tries = 1}, 9) == 0);
}

}  // namespace deflake::detectors::track_record_test
