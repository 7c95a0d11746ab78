#include "service/insights/overview.hpp"

#include <iterator>

#include "insights/ranking.hpp"
#include "insights/search.hpp"
#include "service/insights/candidates.hpp"
#include "service/insights/owners.hpp"
#include "service/trunk/trunk.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {
namespace {

constexpr std::size_t most_broken = 100;

// One for each test and the commit that broke it.
std::vector<BrokenTest> broken_tests(Transaction& db, const std::string& platform) {
  std::vector<BrokenTest> tests;
  std::map<std::pair<TestId, CommitId>, std::size_t> indexes;
  std::vector<TrunkStreak> firsts;
  for (const auto& streak : breakages(db, platform)) {
    const auto index = indexes.try_emplace({streak.test, streak.first_bad()}, tests.size()).first->second;
    if (index >= most_broken) continue;
    if (index == tests.size()) {
      tests.push_back(
          {.test = storage::find_test(db, streak.test).value(), .first_bad = storage::sha_of(db, streak.first_bad())});
      firsts.push_back(streak);
    }
    tests[index].platforms.insert(streak.platform);
    tests[index].commits =
        std::max(tests[index].commits, streak.steady_commits > 0 ? streak.steady_commits : streak.commits);
    tests[index].since = streak.first_time;
  }
  auto test = tests.begin();
  for (auto& commit : last_good_commits(db, firsts)) test++->last_good = std::move(commit);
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
    for (const auto listings = storage::current_listings(db); const auto& listing : *listings) {
      if (!named.empty() && !listing.covers(named)) continue;
      ++overview.disabled;
      if (project.settings.is_overdue(listing.since, call.now)) ++overview.overdue;
    }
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
    auto tests = tests_to_rank(db, platform, ranking.first_day, call.now);
    const insights::Search search{query.text};
    for (const auto& ranked : tests) ranking.owners.insert(ranked.owners.begin(), ranked.owners.end());
    std::erase_if(tests, [&](const Ranked& ranked) {
      return (query.state && ranked.state != query.state) || !insights::is_owned_by(ranked.owners, query.owner) ||
             !search.finds(ranked.test);
    });
    ranking.tests = std::ssize(tests);

    insights::rank(tests, query.order);
    auto items = query.fold ? insights::fold_families(std::move(tests)) : std::move(tests);
    for (auto& item : items) {
      if (!item.members.empty()) item.harm = joint_harm(db, item.members, platform, ranking.first_day, false).harm;
    }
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
