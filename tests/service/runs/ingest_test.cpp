#include "service/runs/ingest.hpp"

#include <algorithm>
#include <random>

#include "model/runs/report.hpp"
#include "service/flakes/flaky_report.hpp"
#include "service/insights/history.hpp"
#include "service/runs/queries.hpp"
#include "storage/packing.hpp"
#include "storage/projects/projects.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace deflake::service {
namespace {

const TimePoint now = parse_time("2025-06-01T12:00:00Z").value();

struct Fixture {
  RunAnswer upload(const std::string& project, const std::string& results, Parameters parameters,
                   bool trusted = true) const {
    parameters.try_emplace("commit", "c0ffee");
    return ingest(service, {project, {"ci", trusted}, now},
                  {.body = "{\"results\":[" + results + "]}", .parameters = parameters})
        .value();
  }

  // One test's attempts, at a minute of the last hour.
  RunAnswer attempts(const std::string& project, const Attempts& letters, int minute, bool trusted = true) const {
    std::string results = R"({"name":"other","status":"passed"})";
    for (const char letter : letters)
      results += fmt::format(R"(,{{"name":"t","status":"{}"}})", letter == 'F' ? "failed" : "passed");
    return upload(project, results, {{"time", fmt::format("2025-06-01T11:{:02}:00Z", minute)}}, trusted);
  }

  std::vector<FlakyTest> flaky(const std::string& project) const {
    return list_flaky(service, {project}, {}).value().items;
  }

  testing::Scratch scratch;
  std::unique_ptr<storage::Database> database = scratch.open();
  Service service{*database};
};

TEST_CASE_METHOD(Fixture, "every result of a run is kept, packed") {
  upload("p", R"({"name":"a","status":"passed","duration":0.25}, {"name":"b","status":"failed","duration":2},
                 {"name":"c","status":"skipped"}, {"name":"b","status":"passed"},
                 {"name":"a","status":"passed","variant":"gpu","duration":0})",
         {{"variant", "py3"}});
  storage::Transaction db{*database, storage::Access::read};
  REQUIRE(storage::open_project(db, "p"));
  const auto parts = storage::load_run_parts(db, RunId{1});
  REQUIRE(parts.size() == 2);
  CHECK(parts[0].variant == "py3");
  CHECK(parts[0].ran == TestSet{TestId{1}, TestId{2}});
  CHECK(parts[0].skipped == TestSet{TestId{3}});
  CHECK(parts[0].repeats == std::map<TestId, std::int64_t>{{TestId{2}, 2}});
  CHECK(parts[1].variant == "py3/gpu");
  CHECK(parts[1].ran == TestSet{TestId{1}});
  const auto durations =
      db.query("SELECT durations FROM run_parts WHERE project = ?1 ORDER BY part").column<storage::Blob>();
  CHECK(durations.at(0).bytes == storage::pack_durations({250, 2000, unknown_duration}));
  CHECK(durations.at(1).bytes == storage::pack_durations({0}));
}

TEST_CASE_METHOD(Fixture, "flakes come out the same in whichever order the runs arrive") {
  std::mt19937 random{1};
  for (int round = 0; round < 60; ++round) {
    std::vector<std::pair<Attempts, int>> runs;
    Attempts history;
    for (int minute = 0; minute < 6; ++minute) {
      Attempts letters;
      for (auto size = random() % 3; size > 0; --size) letters += random() % 2 == 0 ? 'F' : 'P';
      runs.emplace_back(letters, minute);
      history += letters;
    }
    CAPTURE(history);
    std::shuffle(runs.begin(), runs.end(), random);
    const auto project = std::to_string(round);
    for (const auto& [letters, minute] : runs) attempts(project, letters, minute);

    const auto items = flaky(project);
    const bool both = failures_in(history) > 0 && passes_in(history) > 0;
    REQUIRE(items.size() == (both ? 1 : 0));
    if (!both) continue;
    CHECK(items[0].failures == failures_in(history));
    CHECK(items[0].passes == passes_in(history));
    const auto details = get_test(service, {project}, items[0].test).value();
    std::int64_t flakes = 0;
    for (const auto& flake : details.flakes) flakes += flake.failure.flakes;
    history.erase(std::unique(history.begin(), history.end()), history.end());
    CHECK(flakes == failures_in(history));
  }
}

TEST_CASE_METHOD(Fixture, "an untrusted run gets a verdict, but is evidence for no one else") {
  CHECK(attempts("p", "FPFP", 0, false).run.ok);
  CHECK_FALSE(attempts("p", "F", 1).run.ok);
  CHECK(attempts("p", "P", 2, false).flaky.empty());
  CHECK(flaky("p").empty());

  CHECK_FALSE(attempts("p", "P", 2).repeated);
  CHECK(attempts("p", "F", 3, false).run.ok);
  CHECK(flaky("p").at(0).failures == 1);
  CHECK(list_decisions(service, {"p"}, {}, {}).value().items.empty());
}

}  // namespace
}  // namespace deflake::service
