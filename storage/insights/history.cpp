#include "storage/insights/history.hpp"

#include "detectors/flakes/flakes.hpp"
#include "storage/packing.hpp"
#include "storage/runs/test_sets.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t parts_to_search = 6000;
constexpr std::size_t commits_to_search = 400;

// A part of a run in which one of the tests ran or was skipped.
struct Part {
  PastResult seen;
  std::int64_t number = 0;
  std::string variant;
  bool reliable = false;
  bool isolated = false;
  TestId test;             // 0 where it was skipped.
  std::int64_t index = 0;  // Its index among the tests that ran.
  bool failed = false;
};

class ResultSearch {
 public:
  ResultSearch(Transaction& db, std::span<const TestId> tests) : db_{db}, tests_{tests} {}

  // Reads no more than which sets each part has, since most have none of the tests.
  void find_parts(const HistoryQuery& query, std::size_t timed) {
    std::set<CommitId> commits;
    Part part;
    for (auto rows = db_.query(
             "SELECT ran, skipped, commit_id, run, part, platform, variant, evidence, isolated FROM run_parts p "
             "WHERE project = ?1 AND commit_id < ?2 AND (?3 = '' OR platform = ?3) AND ((evidence = 1 AND ?5 = 0) OR "
             "(SELECT r.trusted = 1 AND r.trunk >= ?5 FROM runs r WHERE r.project = ?1 AND r.id = p.run)) "
             "ORDER BY commit_id DESC, run DESC, part DESC LIMIT ?4",
             query.before.value_or(CommitId::highest()), query.platform, parts_to_search, query.trunk_only);
         rows.next();) {
      std::optional<TestSetId> ran;
      std::optional<TestSetId> skipped;
      rows.read(ran, skipped);
      std::tie(part.test, part.index) = find_in(ran);
      if (!part.test && !find_in(skipped).first) continue;
      auto& seen = part.seen;
      rows.read(seen.commit_id, seen.result.run, part.number, seen.platform, part.variant, part.reliable,
                part.isolated);
      commits.insert(seen.commit_id);
      if (commits.size() > commits_to_search) break;
      if (commits.size() <= timed) oldest_timed_ = seen.commit_id;
      by_run_[seen.result.run].push_back(parts_.size());
      parts_.push_back(part);
    }
  }

  std::vector<PastResult> finish() {
    std::vector<RunId> runs;
    runs.reserve(by_run_.size());
    for (const auto& [run, parts] : by_run_) runs.push_back(run);
    for (const auto test : tests_) read_failures(runs, test);
    read_details(runs);
    std::vector<PastResult> found;
    std::set<std::pair<RunId, std::string>> failed;
    for (auto& part : parts_) {
      // A failure has the attempts of all the run's parts.
      if (part.failed ? failed.emplace(part.seen.result.run, part.variant).second : part.reliable)
        found.push_back(std::move(part.seen));
    }
    return found;
  }

 private:
  std::pair<TestId, std::int64_t> find_in(std::optional<TestSetId> set) {
    if (!set) return {};
    const auto [known, added] = found_in_.try_emplace(*set);
    if (!added) return known->second;
    const auto members = load_test_set(db_, *set);
    for (const auto test : tests_) {
      const auto at = std::lower_bound(members->begin(), members->end(), test);
      if (at != members->end() && *at == test) return known->second = {test, at - members->begin()};
    }
    return {};
  }

  void read_failures(const std::vector<RunId>& runs, TestId test) {
    const auto read = [&](Rows& rows) {
      Failure failure;
      Cause cause{};
      rows.read(failure.run, failure.variant, failure.attempts, failure.flakiness, cause, failure.incident,
                failure.infrastructure);
      for (const auto at : by_run_.at(failure.run)) {
        auto& part = parts_[at];
        if (part.test != test || part.variant != failure.variant) continue;
        part.failed = true;
        part.seen.result.attempts = failure.attempts;
        part.seen.result.machines_fault = failure.is_machines_fault();
        part.seen.flaky = detectors::is_flaky(failure.flakiness, cause);
      }
    };
    db_.query_in(
        "SELECT run, variant, attempts, standing, cause, incident, infrastructure FROM failures "
        "WHERE project = ?1 AND test = ?2 AND evidence = 1 AND run IN",
        runs, read, test);
  }
  void read_details(const std::vector<RunId>& runs) {
    const auto read = [&](Rows& rows) {
      RunId run;
      std::int64_t number = 0;
      rows.read(run, number);
      const auto& indexes = by_run_.at(run);
      const auto at = std::ranges::find(indexes, number, [&](std::size_t index) { return parts_[index].number; });
      if (at == indexes.end()) return;
      auto& part = parts_[*at];
      auto& seen = part.seen;
      rows.read(seen.commit, seen.change.trunk, seen.change.branch, seen.change.pr, seen.result.time);
      if (part.test && !part.failed) read_passes(rows, part);
    };
    db_.query_in(
        "SELECT p.run, p.part, c.sha, r.trunk, r.branch, r.pr, r.time, p.repeats, "
        "CASE WHEN p.commit_id >= ?2 THEN p.durations END FROM run_parts p CROSS JOIN runs r CROSS JOIN commits c "
        "WHERE p.project = ?1 AND r.project = ?1 AND r.id = p.run AND c.project = ?1 AND c.id = p.commit_id "
        "AND p.run IN",
        runs, read, oldest_timed_);
  }

  static void read_passes(Rows& rows, Part& part) {
    std::optional<Blob> repeats;
    std::optional<Blob> durations;
    rows.read(repeats, durations);
    const auto counts = repeats ? unpack_repeats(repeats->bytes) : std::map<TestId, std::int64_t>{};
    part.seen.result.attempts.assign(executions_of(counts, part.test), part.isolated ? 'p' : 'P');
    auto index = part.index;
    for (const auto& [test, count] : counts) index += test < part.test ? count - 1 : 0;
    if (durations) part.seen.duration_ms = unpack_duration(durations->bytes, index);
  }

  Transaction& db_;
  std::span<const TestId> tests_;
  std::map<TestSetId, std::pair<TestId, std::int64_t>> found_in_;
  std::vector<Part> parts_;
  std::map<RunId, std::vector<std::size_t>> by_run_;
  CommitId oldest_timed_ = CommitId::highest();
};

}  // namespace

std::vector<PastResult> find_past_results(Transaction& db, std::span<const TestId> tests, const HistoryQuery& query,
                                          std::size_t timed) {
  ResultSearch search{db, tests};
  search.find_parts(query, timed);
  return search.finish();
}

}  // namespace deflake::storage
