#include "service/insights/owner_reports.hpp"

#include "service/insights/candidates.hpp"
#include "service/insights/owners.hpp"
#include "storage/insights/flow.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

constexpr std::int64_t weeks_reported = 12;

void add_to_summary(OwnerSummary& summary, const Ranked& ranked) {
  ++summary.tests;
  summary.listed += ranked.listed_since ? 1 : 0;
  summary.overdue += ranked.overdue ? 1 : 0;
  summary.flaky_failures += ranked.harm.flaky_failures;
}

std::int64_t count_changes(std::span<const Run> runs) {
  std::set<std::int64_t> pulls;
  std::set<std::string> branches;
  for (const auto& run : runs) {
    if (!run.change.pr && !run.change.is_mainline() && run.change.is_named()) branches.insert(run.change.branch);
  }
  for (const auto& run : runs) {
    if (run.change.pr) pulls.insert(*run.change.pr), branches.erase(run.change.branch);
  }
  return std::ssize(pulls) + std::ssize(branches);
}

void add_weeks(Transaction& db, const std::string& platform, OwnerReport& report) {
  report.first_day_of_weeks = day_of(db.project.time) - weeks_reported * 7 + 1;
  report.weeks.resize(weeks_reported);
  auto owners = code_owners(db);
  for (const auto& [load, count] :
       {std::pair{&storage::listings_since, &Flow::brought_in}, std::pair{&storage::findings_since, &Flow::stopped},
        std::pair{&storage::releases_since, &Flow::fixed}}) {
    std::set<std::pair<TestId, std::int64_t>> once_a_week;
    TestSet ids;
    for (const auto& [test, time] : load(db, platform, start_of(report.first_day_of_weeks))) {
      // What a person does after the newest run counts in the last week.
      once_a_week.emplace(test, std::min((day_of(time) - report.first_day_of_weeks) / 7, weeks_reported - 1));
      ids.push_back(test);
    }
    const auto tests = storage::find_tests(db, as_set(std::move(ids)));
    for (const auto& [id, week] : once_a_week) {
      const auto test = tests.find(id);
      if (test != tests.end() && insights::is_owned_by(owners.of(test->second), report.summary.owner))
        ++(report.weeks[week].*count);
    }
  }
}

}  // namespace

Result<Page<OwnerSummary>> summarise_owners(const Service& service, const Call& call, const RankingQuery& query) {
  return read_project<Page<OwnerSummary>>(service, call, [&](Transaction& db) {
    std::map<std::string, OwnerSummary> by_name;
    for (const auto& owner : code_owners(db).all()) by_name[owner] = {owner};
    const auto platform = db.project.settings.platform_for(query.platform);
    for (const auto& ranked : tests_to_rank(db, platform, first_day_of(db.project, query.days), call.now)) {
      for (const auto& owner : ranked.owners.empty() ? Owners{"none"} : ranked.owners)
        add_to_summary(by_name.try_emplace(owner, OwnerSummary{owner}).first->second, ranked);
    }
    Page<OwnerSummary> page;
    for (auto& entry : by_name) page.items.push_back(std::move(entry.second));
    std::ranges::stable_sort(page.items, std::greater{}, [](const OwnerSummary& one) {
      return std::pair{one.listed, one.flaky_failures};
    });
    return page;
  });
}

Result<OwnerReport> report_on_owner(const Service& service, const Call& call, const RankingQuery& query) {
  return read_project<OwnerReport>(service, call, [&](Transaction& db) {
    OwnerReport report{{query.owner}, first_day_of(db.project, query.days)};
    const auto platform = db.project.settings.platform_for(query.platform);
    auto tests = tests_to_rank(db, platform, report.first_day, call.now);
    std::erase_if(tests, [&](const Ranked& ranked) { return !insights::is_owned_by(ranked.owners, query.owner); });
    for (const auto& ranked : tests) add_to_summary(report.summary, ranked);
    const auto joint = joint_harm(db, tests, platform, report.first_day, true);
    report.harm = joint.harm;
    report.changes_blocked = count_changes(joint.blocked);
    add_weeks(db, platform, report);
    return report;
  });
}

}  // namespace deflake::service
