#include "storage/insights/history.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "storage/packing.hpp"
#include "storage/runs/test_sets.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t parts_to_search = 6000;
constexpr std::size_t commits_to_search = 400;
constexpr std::size_t most_companions = 10;

// A part of a run in which one of the tests ran or was skipped.
struct Part {
  PastResult seen;
  std::int64_t number = 0;
  std::string variant;
  bool reliable = false;
  TestId test;             // 0 where it was skipped.
  std::int64_t index = 0;  // Its place among the tests that ran.
  bool failed = false;
};

class Search {
 public:
  Search(Transaction& db, std::span<const TestId> tests) : db_{db}, tests_{tests} {}

  // Reads no more than which sets each part has, since most have none of the tests.
  void find_parts(const HistoryQuery& query, std::size_t timed) {
    std::set<CommitId> commits;
    Part part;
    for (auto rows = db_.query(
             "SELECT ran, skipped, commit_id, run, part, platform, variant, evidence FROM run_parts p "
             "WHERE project = ?1 AND commit_id < ?2 AND (?3 = '' OR platform = ?3) AND ((evidence = 1 AND ?5 = 0) OR "
             "(SELECT r.trusted = 1 AND r.trunk >= ?5 FROM runs r WHERE r.project = ?1 AND r.id = p.run)) "
             "ORDER BY commit_id DESC, run DESC, part DESC LIMIT ?4",
             query.before.value_or(CommitId::highest()), query.platform, parts_to_search, query.trunk_only);
         rows.next();) {
      std::optional<TestSetId> ran;
      std::optional<TestSetId> skipped;
      rows.read(ran, skipped);
      std::tie(part.test, part.index) = place_in(ran);
      if (!part.test && !place_in(skipped).first) continue;
      auto& seen = part.seen;
      rows.read(seen.commit_id, seen.run, part.number, seen.platform, part.variant, part.reliable);
      commits.insert(seen.commit_id);
      if (commits.size() > commits_to_search) break;
      if (commits.size() <= timed) oldest_timed_ = seen.commit_id;
      by_run_[seen.run].push_back(parts_.size());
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
      if (part.failed ? failed.emplace(part.seen.run, part.variant).second : part.reliable)
        found.push_back(std::move(part.seen));
    }
    return found;
  }

 private:
  std::pair<TestId, std::int64_t> place_in(std::optional<TestSetId> set) {
    if (!set) return {};
    const auto [known, added] = places_.try_emplace(*set);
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
      PastResult row;
      std::string variant;
      rows.read(row.run, variant, row.attempts, row.flaky, row.machines_fault);
      for (const auto at : by_run_.at(row.run)) {
        auto& part = parts_[at];
        if (part.test != test || part.variant != variant) continue;
        part.failed = true;
        part.seen.attempts = row.attempts;
        part.seen.flaky = row.flaky;
        part.seen.machines_fault = row.machines_fault;
      }
    };
    db_.query_in(
        "SELECT run, variant, attempts, standing = 'flaky' OR cause = 'known_flake', "
        "incident IS NOT NULL OR infrastructure <> '' FROM failures WHERE project = ?1 AND test = ?2 AND evidence = 1 "
        "AND run IN",
        runs, read, test);
  }

  void read_details(const std::vector<RunId>& runs) {
    const auto read = [&](Rows& rows) {
      RunId run;
      std::int64_t number = 0;
      rows.read(run, number);
      const auto& places = by_run_.at(run);
      const auto at = std::ranges::find(places, number, [&](std::size_t place) { return parts_[place].number; });
      if (at == places.end()) return;
      auto& part = parts_[*at];
      auto& seen = part.seen;
      rows.read(seen.commit, seen.change.trunk, seen.change.branch, seen.change.pr, seen.time);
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
    part.seen.attempts.assign(executions_of(counts, part.test), 'P');
    auto index = part.index;
    for (const auto& [test, count] : counts) index += test < part.test ? count - 1 : 0;
    if (durations) part.seen.duration_ms = unpack_duration(durations->bytes, index);
  }

  Transaction& db_;
  std::span<const TestId> tests_;
  std::map<TestSetId, std::pair<TestId, std::int64_t>> places_;
  std::vector<Part> parts_;
  std::map<RunId, std::vector<std::size_t>> by_run_;
  CommitId oldest_timed_ = CommitId::highest();
};

}  // namespace

std::vector<PastResult> find_past_results(Transaction& db, std::span<const TestId> tests, const HistoryQuery& query,
                                          std::size_t timed) {
  Search search{db, tests};
  search.find_parts(query, timed);
  return search.finish();
}

Harm joint_harm(Transaction& db, std::span<const TestId> tests, const std::string& platform, TimePoint since) {
  Harm harm;
  std::set<RunId> failed;
  for (const auto test : tests) {
    for (auto rows = db.query("SELECT run, blocked, duration_ms, run_ms FROM failure_harm WHERE project = ?1 AND test "
                              "= ?2 AND time >= ?3 "
                              "AND flaky = 1 AND (?4 = '' OR platform = ?4)",
                              test, since, platform);
         rows.next();) {
      RunId run;
      bool blocked = false;
      std::int64_t own_ms = 0;
      std::int64_t run_ms = 0;
      rows.read(run, blocked, own_ms, run_ms);
      harm += blocked && failed.insert(run).second ? Harm{1, 1, own_ms + run_ms} : Harm{1, 0, own_ms};
    }
  }
  return harm;
}

std::vector<Companion> companions_in(Transaction& db, std::span<const RunId> runs, std::span<const TestId> except) {
  std::map<TestId, std::int64_t> shared;
  for (const auto run : runs) {
    for (const auto test : db.query("SELECT DISTINCT test FROM failures WHERE project = ?1 AND run = ?2 AND incident "
                                    "IS NULL ORDER BY test LIMIT 1000",
                                    run)
                               .column<TestId>())
      ++shared[test];
  }
  for (const auto test : except) shared.erase(test);
  std::vector<Companion> companions;
  for (const auto& [test, count] : shared) {
    if (count >= 2 && count * 3 >= std::ssize(runs)) companions.push_back({{test}, count, std::ssize(runs)});
  }
  std::ranges::stable_sort(companions, std::greater{}, &Companion::shared_runs);
  if (companions.size() > most_companions) companions.resize(most_companions);
  for (auto& companion : companions) companion.test = find_test(db, companion.test.id).value();
  return companions;
}

}  // namespace deflake::storage
