#include "service/flake_search.hpp"

#include <algorithm>

#include "detectors/flakes.hpp"
#include "model/text.hpp"
#include "storage/days.hpp"
#include "storage/failures.hpp"
#include "storage/run_parts.hpp"
#include "storage/tallies.hpp"
#include "storage/tests.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;
using Failures = std::vector<std::pair<Failure, Sighting>>;

// `executions` show every attempt as a pass, so a run's failure takes the place of its entry there.
std::vector<Sighting> merge(std::vector<Sighting> executions, const Failures& failures) {
  std::set<RunId> failed;
  for (const auto& [failure, sighting] : failures) failed.insert(failure.run);
  std::erase_if(executions, [&](const Sighting& sighting) { return failed.contains(sighting.run); });
  for (const auto& [failure, sighting] : failures) executions.push_back(sighting);
  return executions;
}

Tally tally_of(TestId test, const std::vector<Sighting>& sightings) {
  Tally tally{.test = test};
  for (const auto& sighting : sightings) {
    const auto failures = failures_in(sighting.attempts);
    tally.passes += passes_in(sighting.attempts);
    tally.failures += failures;
    if (sighting.incident) tally.incident_failures += failures;
    if (failures > 0) tally.last_failure = std::max(tally.last_failure, sighting.time);
  }
  return tally;
}

// Returns whether that changed the failure.
bool apply(const detectors::Finding& finding, Failure& failure) {
  if (finding == detectors::Finding{failure.standing, failure.passed_in_suite, failure.flakes}) return false;
  failure.standing = finding.standing;
  failure.passed_in_suite = finding.passed_in_suite;
  failure.flakes = finding.flakes;
  return true;
}

// The search within one variant of a run.
class Search {
 public:
  Search(Transaction& db, const Run& run, const std::string& variant, FlakesFound& found)
      : db_{db}, run_{run}, scope_{run.commit_id, run.platform, variant}, found_{found} {}

  void add(Failure& failure) { failed_.emplace(failure.test, &failure); }
  void add(const RunPart& part) { parts_.push_back(&part); }

  void finish() {
    std::set<TestId> open;
    for (const auto& [test, failure] : failed_) open.insert(test);
    for (const auto* part : parts_) {
      for (auto& [test, tally] : storage::load_tallies(db_, scope_, part->ran)) {
        if (open.contains(test)) continue;
        if (can_change_findings(tally)) {
          open.insert(test);
        } else {
          tally.passes += executions_of(part->repeats, test);
          save(tally);
        }
      }
    }
    auto executions = storage::find_executions(db_, scope_, {open.begin(), open.end()});
    for (const auto test : open) examine(test, std::move(executions[test]));
    for (const auto run : recounted_) storage::count_run(db_, run, 1);
  }

 private:
  // One more pass after known flakes changes only a count. A late one may split a streak.
  bool can_change_findings(const Tally& tally) const { return !tally.settled || run_.time <= tally.last_failure; }

  void examine(TestId test, std::vector<Sighting> executions) {
    auto failures = storage::failures_in_scope(db_, scope_, test);
    const auto sightings = merge(std::move(executions), failures);
    const auto findings = detectors::find_flakes(sightings);
    auto tally = tally_of(test, sightings);
    tally.settled = true;
    for (auto& [failure, sighting] : failures) {
      const auto& finding = findings.at(failure.run);
      if (finding.flakes > failure.flakes) found_.gained.insert(test);
      if (finding.standing == Standing::doubtful) found_.doubtful.insert(test);
      // A parallel leg that has yet to report could still cast doubt on a failure that did not pass by itself.
      const bool exposed = !sighting.ci_run.empty() && passes_in(sighting.attempts) == 0;
      tally.settled &= finding.standing == Standing::flaky && finding.passed_in_suite && !exposed;
      const bool flips = (failure.standing == Standing::unsettled) != (finding.standing == Standing::unsettled);
      if (flips && failure.run != run_.id && recounted_.insert(failure.run).second)
        storage::count_run(db_, failure.run, -1);
      if (apply(finding, failure)) storage::save_standing(db_, failure);
      if (failure.run == run_.id) apply(finding, *failed_.at(test));
    }
    save(tally);
  }

  void save(const Tally& tally) {
    storage::save_tally(db_, scope_, tally);
    if (tally.passes > 0) found_.flaky.insert(tally.test);
  }

  Transaction& db_;
  const Run& run_;
  Scope scope_;
  FlakesFound& found_;
  std::map<TestId, Failure*> failed_;
  std::vector<const RunPart*> parts_;
  std::set<RunId> recounted_;  // Earlier runs that are out of the daily totals while their failures change.
};

}  // namespace

FlakesFound search_for_flakes(Transaction& db, const Run& run, detectors::Results& results) {
  FlakesFound found;
  std::map<std::string, Search> searches;
  const auto search_in = [&](const std::string& variant) -> Search& {
    return searches.try_emplace(variant, db, run, variant, found).first->second;
  };
  for (const auto& part : results.parts) {
    if (part.evidence) search_in(part.variant).add(part);
  }
  for (auto& failure : results.failures) {
    if (failure.evidence) search_in(failure.variant).add(failure);
  }
  for (auto& [variant, search] : searches) search.finish();

  for (auto& failure : results.failures) {
    if (failure.evidence) continue;
    settle_privately(db, run, failure);
    storage::save_standing(db, failure);
    // A replay gets its verdict like any run, but is no news of a flake.
    if (failure.standing != Standing::unsettled && !run.by.trusted) found.flaky.insert(failure.test);
  }
  return found;
}

void settle_privately(Transaction& db, const Run& run, Failure& failure) {
  const Scope scope{run.commit_id, run.platform, failure.variant};
  auto sightings = merge(storage::find_executions(db, scope, {failure.test})[failure.test],
                         storage::failures_in_scope(db, scope, failure.test));
  sightings.push_back({run.id, run.time, run.attempt, run.job, run.ci_run, failure.attempts});
  auto finding = detectors::find_flakes(std::move(sightings)).at(run.id);
  finding.flakes = 0;
  apply(finding, failure);
}

std::string warn_of_missing_variant(Transaction& db, const std::set<TestId>& doubtful) {
  const auto first = storage::find_test(db, *doubtful.begin()).value();
  const auto others = doubtful.size() > 1 ? " and " + count_of(std::ssize(doubtful) - 1, "other test") : "";
  return fmt::format(
      "{}{} passed and failed on this commit in different jobs or parallel legs. That excuses and disables nothing, "
      "as they may be different configurations: give each one its own 'variant'",
      quote(first.name), others);
}

}  // namespace deflake::service
