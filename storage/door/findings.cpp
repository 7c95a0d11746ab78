#include "storage/door/findings.hpp"

#include "storage/quarantine/decisions.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/test_sets.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t trunk_runs_counted = 1000;

constexpr std::string_view finding_columns =
    "run, test, state, why, found_on, failures, attempts, passes, passes_needed, trunk_runs, trunk_failures, reason, "
    "message, command";
const auto finding_fields = [](auto& f) {
  return std::tie(f.run, f.test.id, f.state, f.why, f.found_on, f.failures, f.attempts, f.passes, f.passes_needed,
                  f.trunk_runs, f.trunk_failures, f.reason, f.message, f.command);
};

template <class... Args>
std::vector<DoorFinding> select_findings(Transaction& db, std::string_view where, const Args&... args) {
  auto findings = db.all<DoorFinding>(
      finding_fields, fmt::format("SELECT {} FROM findings WHERE project = ?1 AND {}", finding_columns, where),
      args...);
  TestSet ids;
  for (const auto& finding : findings) ids.push_back(finding.test.id);
  const auto tests = find_tests(db, as_set(std::move(ids)));
  for (auto& finding : findings) finding.test = tests.at(finding.test.id);
  return findings;
}

}  // namespace

void insert_findings(Transaction& db, const Run& run, std::span<const DoorFinding> findings) {
  static const auto into = fmt::format("findings (project, pr, branch, {})", finding_columns);
  db.insert_all(into, findings, [&](const DoorFinding& finding) {
    return std::apply([&](const auto&... each) { return values_of(run.change.pr, run.change.branch, each...); },
                      finding_fields(finding));
  });
}

std::vector<DoorFinding> findings_of_run(Transaction& db, const Run& run) {
  if (run.change.trunk) return {};
  auto findings = select_findings(db, "run = ?2 ORDER BY test", run.id);
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&DoorFinding::blocks));
  return findings;
}

std::vector<detectors::PastFinding> findings_of_change(Transaction& db, const Change& change) {
  auto findings =
      change.pr ? select_findings(db, "pr = ?2 AND pr IS NOT NULL", *change.pr) : std::vector<DoorFinding>{};
  if (!change.branch.empty()) {
    std::ranges::move(
        select_findings(db, "branch = ?2 AND (?3 = 0 OR pr IS NULL)", change.branch, change.pr.value_or(0)),
        std::back_inserter(findings));
  }
  std::ranges::stable_sort(findings, {}, &DoorFinding::run);
  std::vector<detectors::PastFinding> past;
  Run run;
  for (auto& finding : findings) {
    if (run.id != finding.run) run = find_run(db, finding.run).value();
    if (!run.voided) past.push_back({std::move(finding), run});
  }
  return past;
}

std::set<RunId> runs_with_findings(Transaction& db, const std::vector<RunId>& runs) {
  std::vector<RunId> found;
  db.query_in("SELECT DISTINCT run FROM findings WHERE project = ?1 AND run IN", runs,
              [&](Rows& rows) { rows.read(found.emplace_back()); });
  return {found.begin(), found.end()};
}

std::vector<Change> changes_that_brought(Transaction& db, TestId test) {
  return db.all<Change>(
      [](Change& change) { return std::tie(change.pr, change.branch); },
      "SELECT DISTINCT pr, branch FROM findings WHERE project = ?1 AND test = ?2 AND state = 'found' "
      "AND why <> 'flaked' AND (SELECT r.trusted FROM runs r WHERE r.project = ?1 AND r.id = run) = 1",
      test);
}

std::vector<Decision> waivers_of(Transaction& db, const TestSet& tests) {
  std::vector<DecisionId> ids;
  db.query_in("SELECT id FROM decisions WHERE project = ?1 AND action = 'waive' AND test IS NOT NULL AND test IN",
              tests, [&](Rows& rows) { rows.read(ids.emplace_back()); });
  std::vector<Decision> waivers;
  waivers.reserve(ids.size());
  for (const auto id : ids) waivers.push_back(find_decision(db, id).value());
  return waivers;
}

TrunkRuns count_trunk_runs(Transaction& db, const std::string& platform, const TestSet& tests) {
  struct Uses {
    TestSetId set;
    std::int64_t runs = 0;
    TimePoint first;
  };
  TrunkRuns counted;
  if (tests.empty()) return counted;
  for (const auto& uses : db.all<Uses>(
           [](Uses& one) { return std::tie(one.set, one.runs, one.first); },
           "SELECT p.ran, count(*), min(r.time) FROM (SELECT id, time FROM runs WHERE project = ?1 AND platform = ?2 "
           "AND trunk = 1 ORDER BY commit_id DESC LIMIT ?3) r CROSS JOIN run_parts p WHERE p.project = ?1 "
           "AND p.run = r.id AND p.evidence = 1 AND p.isolated = 0 AND p.ran IS NOT NULL GROUP BY p.ran",
           platform, trunk_runs_counted)) {
    counted.since = std::min(counted.since, uses.first);
    for (const auto test : intersect(tests, *load_test_set(db, uses.set))) counted.of_test[test] += uses.runs;
  }
  return counted;
}

}  // namespace deflake::storage
