#include "service/insights/history.hpp"

#include "insights/commands.hpp"
#include "insights/history.hpp"
#include "insights/tolerance.hpp"
#include "service/insights/owners.hpp"
#include "service/quarantine/track_records.hpp"
#include "service/trunk/trunk.hpp"
#include "storage/causes/diagnoses.hpp"
#include "storage/causes/recipes.hpp"
#include "storage/insights/history.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/samples.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

std::vector<PastResult> past_results_of(Transaction& db, std::span<const TestId> lineage, HistoryQuery query,
                                        std::span<const PastFailure> failures) {
  auto found = storage::find_past_results(db, lineage, query, insights::grid_commits);
  if (!found.empty() || query.before || failures.empty()) return found;
  // A test that no longer runs is shown as it last failed.
  query.before = storage::find_commit(db, failures.front().commit).value().next();
  return storage::find_past_results(db, lineage, query, insights::grid_commits);
}

std::optional<Onset> onset_of(Transaction& db, std::span<const TestId> lineage, const std::string& platform) {
  for (const auto& streak : storage::broken_streaks_of(db, lineage.front())) {
    if (platform.empty() || streak.platform == platform)
      return Onset{true, storage::sha_of(db, streak.first_bad()), streak.platform, streak.first_time,
                   last_good_commits(db, {&streak, 1}).front()};
  }
  std::optional<Onset> earliest;
  for (const auto test : lineage) {
    auto first = storage::first_flake(db, test, platform);
    if (first && (!earliest || first->time < earliest->time)) earliest = std::move(first);
  }
  return earliest;
}

std::vector<Companion> companions_of(Transaction& db, std::span<const TestId> lineage,
                                     std::span<const PastFailure> failures) {
  std::vector<TestSet> failed;
  for (const auto run : insights::runs_to_compare(failures)) failed.push_back(storage::tests_failed_in(db, run));
  auto companions = insights::companions_in(failed, lineage);
  for (auto& companion : companions) companion.test = storage::find_test(db, companion.test.id).value();
  return companions;
}

// Its newest flake among its neighbours, or else its newest failure or run.
insights::LastFailure last_failure_of(Transaction& db, const Test& test, std::span<const PastFailure> failures,
                                      const Grid& grid) {
  const auto is_in_suite = [&](const PastFailure& past) {
    return past.failure.test == test.id && contains(past.failure.attempts, "F");
  };
  auto best = std::ranges::find_if(failures, [&](const PastFailure& past) { return past.flaky && is_in_suite(past); });
  if (best == failures.end()) best = std::ranges::find_if(failures, is_in_suite);
  const auto id = best != failures.end() ? best->failure.run
                  : !failures.empty()    ? failures.front().failure.run
                  : grid.rows.empty()    ? RunId{}
                                         : std::ranges::max(grid.rows.front().cells, {}, &GridCell::run).run;
  const auto run = storage::find_run(db, id);
  auto recipe = run && run->by.trusted ? storage::find_recipe_without_order(db, id) : std::nullopt;
  if (!recipe || recipe->command.empty()) return {run ? run->producer : ""};
  return {run->producer, best == failures.end() ? RunId{} : id, std::move(recipe)};
}

}  // namespace

Result<Test> existing_test(Transaction& db, TestId id) {
  auto test = storage::find_test(db, id);
  if (!test) return fail(Errc::not_found, "There is no test {} in project {}", id, quote(db.project.name));
  return std::move(*test);
}

TestHistory history_of(Transaction& db, const Test& test, HistoryQuery query) {
  query.platform = db.project.settings.platform_for(query.platform);
  const auto lineage = storage::lineage_of(db, test.id);
  const auto failures = storage::recent_failures(db, test.id, query);
  TestHistory history{.grid = insights::grid_of(past_results_of(db, lineage, query, failures)),
                      .onset = onset_of(db, lineage, query.platform),
                      .groups = insights::group_failures(failures),
                      .companions = companions_of(db, lineage, failures)};
  for (auto& group : history.groups)
    group.sample = storage::newest_sample(db, group.examples.front().failure.test, group.signature);
  Platforms platforms;
  for (const auto& row : history.grid.rows) {
    if (row.executions + row.executions_alone > 0) platforms.insert(row.platform);
  }
  history.numeric = insights::advise_on_tolerance(failures, platforms);
  for (auto& diagnosis : storage::diagnoses_of(db, test.id)) {
    if (!history.diagnosis && is_among(query.platform, {"", diagnosis.platform}))
      history.diagnosis = std::move(diagnosis);
  }
  history.commands = insights::commands_for(test, history.diagnosis, last_failure_of(db, test, failures, history.grid),
                                            insights::worst_rate(history.grid));
  return history;
}

Result<TestHistory> get_history(const Service& service, const Call& call, TestId id, const HistoryQuery& query) {
  return read_project<TestHistory>(service, call, [&](Transaction& db) {
    return existing_test(db, id).map([&](const Test& test) { return history_of(db, test, query); });
  });
}

Result<TestDetails> get_test(const Service& service, const Call& call, TestId id) {
  return read_project<TestDetails>(service, call, [&](Transaction& db) -> Result<TestDetails> {
    auto test = existing_test(db, id);
    if (!test) return fail(test.error());
    TestDetails details{.test = std::move(*test),
                        .flakes = storage::recent_flakes(db, id, "", TimePoint{}, std::nullopt)};
    details.owners = code_owners(db).of(details.test);
    if (auto quarantine = storage::quarantine_of_test(db, id)) {
      details.listing = std::move(quarantine->listing);
      add_progress(db, {&*details.listing, 1});
      details.listing->overdue =
          details.listing->is_open() && db.project.settings.is_overdue(details.listing->since, call.now);
      if (!quarantine->held.empty()) details.held = {details.listing->id, details.test, std::move(quarantine->held)};
    }
    details.diagnoses = storage::diagnoses_of(db, id);
    details.trials = storage::trials_of(db, id);
    details.patterns = storage::current_patterns(db)->of(details.test);
    if (const auto numeric = insights::advise_on_tolerance(storage::recent_failures(db, id, {}), {}))
      details.tolerance = numeric->tolerance;
    if (!details.flakes.empty()) {
      const auto& newest = details.flakes.front().failure;
      details.sample = storage::newest_sample(db, newest.test, newest.signature);
    }
    if (const auto successor = storage::successor_of(db, id)) details.successor = storage::find_test(db, *successor);
    for (const auto earlier : storage::lineage_of(db, id)) {
      if (earlier != id) details.predecessors.push_back(storage::find_test(db, earlier).value());
    }
    return details;
  });
}

}  // namespace deflake::service
