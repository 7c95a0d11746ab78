#include "service/insights/candidates.hpp"

#include "insights/harm.hpp"
#include "service/insights/owners.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

class Candidates {
 public:
  Candidates(Transaction& db, std::string platform, Day first_day, TimePoint now)
      : db_{db}, platform_{std::move(platform)}, now_{now}, successors_{storage::all_successors(db)} {
    for (const auto& day : storage::flaky_test_days(db, platform_, first_day)) {
      auto& ranked = entry(day.test, TestState::flaky);
      ranked.platforms.insert(day.platform);
      ranked.harm += day.harm;
      ranked.daily[day.day] += day.harm.flaky_failures;
      ranked.last_failure = std::max<std::optional<TimePoint>>(ranked.last_failure, day.last_failure);
    }
    for (const auto& streak : breakages(db, platform_)) {
      auto& ranked = entry(streak.test, TestState::broken);
      ranked.platforms.insert(streak.platform);
      ranked.last_failure = std::max<std::optional<TimePoint>>(ranked.last_failure, streak.last_time);
    }
    for (const auto listings = storage::current_listings(db); const auto& listing : *listings) {
      if (listing.match == Match::exact && is_listed(listing)) note(entry(listing.test.id, TestState::flaky), listing);
    }
    for (const auto& quarantine : storage::held_quarantines(db, {.limit = INT32_MAX})) {
      if (platform_.empty() || quarantine.held.contains(platform_)) entry(quarantine.listing.test.id, TestState::held);
    }
  }

  std::vector<Ranked> take() {
    auto owners = code_owners(db_);
    const auto patterns = storage::current_patterns(db_);
    TestSet ids;
    for (const auto& [id, ranked] : tests_) ids.push_back(id);
    auto tests = storage::find_tests(db_, ids);
    std::vector<Ranked> all;
    for (auto& [id, ranked] : tests_) {
      ranked.test = std::move(tests.at(id));
      ranked.owners = owners.of(ranked.test);
      for (const auto& pattern : patterns->of(ranked.test)) {
        if (is_listed(pattern)) note(ranked, pattern);
      }
      all.push_back(std::move(ranked));
    }
    return all;
  }

 private:
  Ranked& entry(TestId test, TestState state) {
    const auto successor = successors_.find(test);
    auto& ranked = tests_[successor == successors_.end() ? test : successor->second];
    ranked.state = std::max(ranked.state, state);
    return ranked;
  }

  void note(Ranked& ranked, const Listing& listing) const {
    ranked.state = std::max(ranked.state, TestState::disabled);
    ranked.note_listed(listing.since, db_.project.settings.is_overdue(listing.since, now_));
  }

  bool is_listed(const Listing& listing) const { return platform_.empty() || listing.covers(platform_); }

  Transaction& db_;
  std::string platform_;
  TimePoint now_;
  std::map<TestId, TestId> successors_;
  std::map<TestId, Ranked> tests_;
};

}  // namespace

Day first_day_of(const Project& project, std::optional<std::int64_t> days) {
  return day_of(project.time) - days.value_or(std::min<std::int64_t>(project.settings.window_days, 366)) + 1;
}

// Only a pass ends a streak, so one that trunk has not added to within the window is of a test that is gone.
std::vector<TrunkStreak> breakages(Transaction& db, const std::string& platform) {
  return storage::broken_streaks(db, platform, start_of(first_day_of(db.project, std::nullopt)));
}

std::vector<Ranked> tests_to_rank(Transaction& db, const std::string& platform, Day first_day, TimePoint now) {
  return Candidates{db, platform, first_day, now}.take();
}

JointHarm joint_harm(Transaction& db, std::span<const Ranked> tests, const std::string& platform, Day first_day,
                     bool with_blocked) {
  JointHarm joint;
  std::vector<TestId> culprits;
  for (const auto& ranked : tests) {
    joint.harm += ranked.harm;
    if (ranked.harm.lost_a_job()) culprits.push_back(ranked.test.id);
  }
  if (culprits.size() < 2 && !with_blocked) return joint;
  std::map<RunId, std::set<TestId>> in_runs;
  for (const auto culprit : culprits) {
    for (const auto test : storage::lineage_of(db, culprit)) {
      for (const auto& past : storage::failures_since(db, test, platform, start_of(first_day))) {
        if (insights::may_have_lost_its_job(past)) in_runs[past.failure.run].insert(test);
      }
    }
  }
  for (const auto& [id, ours] : in_runs) {
    if (ours.size() < 2 && !with_blocked) continue;
    auto run = storage::find_run(db, id).value();
    std::int64_t counted = 0;
    for (const auto& test : insights::totals_of(storage::outline_of_answer(db, run)).tests)
      counted += ours.contains(test.test) && test.harm.lost_a_job() ? 1 : 0;
    if (counted == 0) continue;
    joint.harm += insights::harm_of_losing(run) * (1 - counted);
    if (!run.ok) joint.blocked.push_back(std::move(run));
  }
  return joint;
}

}  // namespace deflake::service
