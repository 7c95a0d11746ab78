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

// Once a test has both passed and failed on a commit, only so many of its newest runs there are compared.
constexpr std::int64_t window = 64;

// `executions` show every attempt as a pass, so a run's failure takes the place of its entry there.
std::vector<Sighting> merge(std::vector<Sighting> executions, const Failures& failures) {
  std::set<RunId> failed;
  for (const auto& [failure, sighting] : failures) failed.insert(failure.run);
  std::erase_if(executions, [&](const Sighting& sighting) { return failed.contains(sighting.run); });
  for (const auto& [failure, sighting] : failures) executions.push_back(sighting);
  return executions;
}

void add_to(Tally& tally, const Sighting& sighting) {
  const auto failures = failures_in(sighting.attempts);
  tally.passes += passes_in(sighting.attempts);
  tally.failures += failures;
  if (sighting.incident) tally.incident_failures += failures;
  if (failures > 0) tally.last_failure = std::max(tally.last_failure, sighting.time);
}

Tally tally_of(TestId test, const std::vector<Sighting>& sightings) {
  Tally tally{.test = test};
  for (const auto& sighting : sightings) add_to(tally, sighting);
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
    std::map<TestId, Tally> tallies;
    for (const auto* part : parts_) tallies.merge(storage::load_tallies(db_, scope_, part->ran));
    TestSet first;   // Those that have now failed, or passed after failing, for the first time.
    TestSet recent;  // Those whose recent failures this run may bear on.
    for (const auto& [test, failure] : failed_) {
      const auto ran_it = [id = test](const RunPart* part) { return has_test(part->ran, id); };
      if (std::ranges::none_of(parts_, ran_it)) tallies.merge(storage::load_tallies(db_, scope_, {test}));
      if (!tallies.contains(test)) first.push_back(test);
    }
    for (auto& [test, tally] : tallies) {
      const bool had_passed = tally.passes > 0;
      // One more pass after known flakes changes only a count. A late one may split a streak.
      const bool can_matter = failed_.contains(test) || !tally.settled || run_.time <= tally.last_failure;
      add_to(tally, own_sighting(test));
      if (tally.passes > 0 && can_matter) (had_passed ? recent : first).push_back(test);
    }
    std::ranges::sort(first);
    auto executions = storage::find_executions(db_, scope_, first);
    for (const auto test : first) examine(test, std::move(executions[test]), false, tallies);
    executions = storage::find_executions(db_, scope_, recent, window);
    for (const auto test : recent) examine(test, std::move(executions[test]), true, tallies);

    for (const auto& [test, tally] : tallies) save(tally);
    for (const auto run : recounted_) storage::count_run(db_, run, 1);
  }

 private:
  Sighting own_sighting(TestId test) const {
    Sighting seen{run_.id, run_.time};
    if (const auto failure = failed_.find(test); failure != failed_.end()) {
      seen.attempts = failure->second->attempts;
      seen.incident = failure->second->is_machines_fault();
      return seen;
    }
    for (const auto* part : parts_)
      seen.attempts.append(has_test(part->ran, test) ? executions_of(part->repeats, test) : 0, 'P');
    return seen;
  }

  // Within a window, the older half only gives the newer its context, and what was found for it stays.
  void examine(TestId test, std::vector<Sighting> executions, bool windowed, std::map<TestId, Tally>& tallies) {
    RunId from = 0;
    RunId open_from = 0;
    if (windowed && std::ssize(executions) >= window) {
      std::ranges::sort(executions, std::greater{}, &Sighting::run);
      executions.resize(window);
      from = executions.back().run;
      open_from = executions[window / 2].run;
    }
    auto failures = storage::failures_in_scope(db_, scope_, test, from);
    const auto sightings = merge(std::move(executions), failures);
    const auto findings = detectors::find_flakes(sightings);
    auto& tally = tallies.try_emplace(test, tally_of(test, sightings)).first->second;
    tally.settled = true;
    for (auto& [failure, sighting] : failures) {
      const auto& finding = findings.at(failure.run);
      // A parallel leg that has yet to report could still cast doubt on a failure that did not pass by itself.
      const bool exposed = !sighting.ci_run.empty() && passes_in(sighting.attempts) == 0;
      if (failure.run < open_from) continue;
      tally.settled &= finding.standing == Standing::flaky && finding.passed_in_suite && !exposed;
      if (finding.standing == Standing::unsettled) continue;  // As it began; or its pass lies beyond the window.
      if (finding.flakes > failure.flakes) found_.gained.insert(test);
      if (finding.standing == Standing::doubtful) found_.doubtful.insert(test);
      if (failure.standing == Standing::unsettled && failure.run != run_.id && recounted_.insert(failure.run).second)
        storage::count_run(db_, failure.run, -1);
      if (apply(finding, failure)) storage::save_standing(db_, failure);
      if (failure.run == run_.id) apply(finding, *failed_.at(test));
    }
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
