#include "service/insights/overview.hpp"

#include <iterator>

#include "insights/harm.hpp"
#include "insights/ranking.hpp"
#include "service/insights/owners.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

constexpr std::size_t most_broken = 100;

Day first_day_of(const Project& project, std::optional<std::int64_t> days) {
  return day_of(project.time) - days.value_or(std::min<std::int64_t>(project.settings.window_days, 366)) + 1;
}

// Only a pass ends a streak, so one that trunk has not added to within the window is of a test that is gone.
std::vector<TrunkStreak> breakages(Transaction& db, const std::string& platform) {
  return storage::broken_streaks(db, platform, start_of(first_day_of(db.project, std::nullopt)));
}

// One for each test and the commit that broke it.
std::vector<BrokenTest> broken_tests(Transaction& db, const std::string& platform) {
  std::vector<BrokenTest> tests;
  std::map<std::pair<TestId, CommitId>, std::size_t> indexes;
  for (const auto& streak : breakages(db, platform)) {
    const auto index = indexes.try_emplace({streak.test, streak.first_bad()}, tests.size()).first->second;
    if (index >= most_broken) continue;
    if (index == tests.size())
      tests.push_back(
          {.test = storage::find_test(db, streak.test).value(), .first_bad = storage::sha_of(db, streak.first_bad())});
    tests[index].platforms.insert(streak.platform);
    tests[index].commits =
        std::max(tests[index].commits, streak.steady_commits > 0 ? streak.steady_commits : streak.commits);
    tests[index].since = streak.first_time;
  }
  return tests;
}

void add_activity(Transaction& db, const std::string& platform, Overview& overview) {
  const auto length = std::ssize(overview.days);
  for (const auto& [day, its_platform, activity] : storage::platform_days(db, overview.first_day - length)) {
    if (day >= overview.first_day + length) continue;  // From a clock that ran ahead.
    const bool recent = day >= overview.first_day;
    const auto status = std::ranges::find(overview.platforms, its_platform, &PlatformStatus::platform);
    if (recent && status != overview.platforms.end()) status->activity += activity;
    if (!platform.empty() && its_platform != platform) continue;
    (recent ? overview.total : overview.previous) += activity;
    if (recent) overview.days.at(day - overview.first_day) += activity;
  }
  overview.trend = insights::trend_of(overview.total, overview.previous);
}

void count_builds_once(Transaction& db, Ranked& family, const std::string& platform, Day first_day) {
  if (std::ranges::count_if(family.members, [](const Ranked& member) { return member.harm.builds_failed > 0; }) < 2)
    return;
  std::vector<PastFailure> failures;
  for (const auto& member : family.members) {
    for (const auto test : storage::lineage_of(db, member.test.id))
      std::ranges::move(storage::failures_since(db, test, platform, start_of(first_day)), std::back_inserter(failures));
  }
  family.harm = insights::joint_harm(failures);
}

// The tests that flaked in the period, are broken on trunk, or are listed or held by their own name.
class Candidates {
 public:
  Candidates(Transaction& db, std::string platform, Day first_day)
      : db_{db}, platform_{std::move(platform)}, successors_{storage::all_successors(db)} {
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
      if (listing.match == Match::exact && is_listed(listing)) entry(listing.test.id, TestState::disabled);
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
        if (is_listed(pattern)) ranked.state = std::max(ranked.state, TestState::disabled);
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

  bool is_listed(const Listing& listing) const { return platform_.empty() || listing.covers(platform_); }

  Transaction& db_;
  std::string platform_;
  std::map<TestId, TestId> successors_;
  std::map<TestId, Ranked> tests_;
};

}  // namespace

Result<Overview> get_overview(const Service& service, const Call& call, const std::string& platform,
                              std::optional<std::int64_t> days) {
  return read_project<Overview>(service, call, [&](Transaction& db) {
    const auto& project = db.project;
    const auto named = project.settings.platform_for(platform);
    Overview overview{project.settings.description, first_day_of(project, days)};
    overview.days.resize(day_of(project.time) - overview.first_day + 1);
    overview.platforms = storage::list_platforms(db);
    for (auto& status : overview.platforms) status.behind = status.is_silent_at(project.time, project.settings);
    add_activity(db, named, overview);
    overview.broken = broken_tests(db, named);
    overview.disabled = std::ranges::count_if(
        *storage::current_listings(db), [&](const Listing& listing) { return named.empty() || listing.covers(named); });
    overview.held =
        std::ranges::count_if(storage::held_quarantines(db, {.limit = INT32_MAX}),
                              [&](const Quarantine& entry) { return named.empty() || entry.held.contains(named); });
    return overview;
  });
}

Result<std::vector<PlatformStatus>> list_platforms(const Service& service, const Call& call) {
  return read_project<std::vector<PlatformStatus>>(service, call, storage::list_platforms);
}

Result<Ranking> get_ranking(const Service& service, const Call& call, const RankingQuery& query) {
  return read_project<Ranking>(service, call, [&](Transaction& db) {
    Ranking ranking{first_day_of(db.project, query.days), day_of(db.project.time)};
    const auto platform = db.project.settings.platform_for(query.platform);
    auto tests = Candidates{db, platform, ranking.first_day}.take();
    for (const auto& ranked : tests) ranking.owners.insert(ranked.owners.begin(), ranked.owners.end());
    std::erase_if(tests, [&](const Ranked& ranked) {
      return (query.state && ranked.state != query.state) || !insights::is_owned_by(ranked.owners, query.owner) ||
             !insights::mentions(ranked.test, query.text);
    });
    ranking.tests = std::ssize(tests);

    insights::rank(tests, query.order);
    auto items = query.fold ? insights::fold_families(std::move(tests)) : std::move(tests);
    for (auto& item : items) count_builds_once(db, item, platform, ranking.first_day);
    insights::rank(items, query.order);
    const auto begin = std::min(query.offset, std::ssize(items));
    const auto end = std::min(begin + query.limit, std::ssize(items));
    if (end < std::ssize(items)) ranking.next = std::to_string(end);
    ranking.items.assign(std::make_move_iterator(items.begin() + begin), std::make_move_iterator(items.begin() + end));
    for (auto& item : ranking.items) {
      if (!item.members.empty())
        insights::describe_family(item, storage::tests_beginning(db, item.test.suite, item.test.name));
    }
    return ranking;
  });
}

}  // namespace deflake::service
