#include "storage/history.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "storage/packing.hpp"
#include "storage/test_sets.hpp"
#include "storage/tests.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t parts_to_search = 6000;
constexpr std::size_t commits_to_search = 400;
constexpr std::size_t most_companions = 10;

struct PartRow {
  CommitId commit = 0;
  RunId run = 0;
  std::int64_t part = 0;
  std::optional<TestSetId> ran;
  std::optional<TestSetId> skipped;
};

class Search {
 public:
  Search(Transaction& db, std::span<const TestId> tests, bool trunk_only)
      : db_{db}, tests_{tests}, trunk_only_{trunk_only} {}

  void visit(const PartRow& row, bool timed) {
    if (const auto* place = find_in(row.ran)) {
      add(row, place, timed);
    } else if (find_in(row.skipped) != nullptr) {
      add(row, nullptr, false);
    }
  }

  std::vector<Appearance> found;
  std::set<CommitId> commits;

 private:
  struct Place {
    TestId test = 0;
    std::int64_t index = 0;
  };

  const Place* find_in(std::optional<TestSetId> set) {
    if (!set) return nullptr;
    const auto [known, added] = places_.try_emplace(*set);
    if (added) {
      const auto members = load_test_set(db_, *set);
      for (const auto test : tests_) {
        const auto at = std::lower_bound(members->begin(), members->end(), test);
        if (!known->second && at != members->end() && *at == test) known->second = Place{test, at - members->begin()};
      }
    }
    return known->second ? &*known->second : nullptr;
  }

  void add(const PartRow& row, const Place* place, bool timed) {
    Appearance seen{.commit_id = row.commit, .run = row.run};
    std::string variant;
    bool evidence = false;
    std::optional<Blob> repeats;
    std::optional<Blob> durations;
    {
      auto rows = db_.query(
          "SELECT c.sha, r.trunk, r.branch, r.pr, r.time, p.platform, p.variant, p.evidence, p.repeats, "
          "CASE WHEN ?4 = 1 THEN p.durations END FROM run_parts p CROSS JOIN runs r CROSS JOIN commits c "
          "WHERE p.project = ?1 AND p.run = ?2 AND p.part = ?3 AND r.project = ?1 AND r.id = p.run "
          "AND c.project = ?1 AND c.id = p.commit_id",
          row.run, row.part, timed);
      if (!rows.next()) return;
      rows.read(seen.commit, seen.change.trunk, seen.change.branch, seen.change.pr, seen.time, seen.platform, variant,
                evidence, repeats, durations);
    }
    if (trunk_only_ && !seen.change.trunk) return;
    if (place != nullptr && read_failure(place->test, variant, seen)) {
      if (!failed_.emplace(row.run, variant).second) return;  // It has the attempts of all the run's parts.
    } else if (!evidence) {
      return;
    } else if (place != nullptr) {
      const auto counts = repeats ? unpack_repeats(repeats->bytes) : std::map<TestId, std::int64_t>{};
      seen.attempts.assign(executions_of(counts, place->test), 'P');
      auto index = place->index;
      for (const auto& [test, count] : counts) index += test < place->test ? count - 1 : 0;
      if (durations) seen.duration_ms = unpack_duration(durations->bytes, index);
    }
    commits.insert(row.commit);
    found.push_back(std::move(seen));
  }

  bool read_failure(TestId test, const std::string& variant, Appearance& seen) {
    auto rows = db_.query(
        "SELECT attempts, standing = 'flaky' OR cause = 'known_flake', incident IS NOT NULL OR infrastructure <> '' "
        "FROM failures WHERE project = ?1 AND run = ?2 AND test = ?3 AND variant = ?4 AND evidence = 1",
        seen.run, test, variant);
    if (!rows.next()) return false;
    rows.read(seen.attempts, seen.flaky, seen.machines_fault);
    return true;
  }

  Transaction& db_;
  std::span<const TestId> tests_;
  bool trunk_only_;
  std::map<TestSetId, std::optional<Place>> places_;
  std::set<std::pair<RunId, std::string>> failed_;
};

}  // namespace

std::vector<Appearance> find_appearances(Transaction& db, std::span<const TestId> tests, const HistoryQuery& query,
                                         std::size_t timed) {
  Search search{db, tests, query.trunk_only};
  for (auto rows =
           db.query("SELECT commit_id, run, part, ran, skipped FROM run_parts p WHERE project = ?1 AND commit_id < ?2 "
                    "AND (evidence = 1 OR EXISTS (SELECT 1 FROM runs r WHERE r.project = ?1 AND r.id = p.run AND "
                    "r.trusted = 1)) "
                    "AND (?3 = '' OR platform = ?3) ORDER BY commit_id DESC LIMIT ?4",
                    query.before.value_or(INT64_MAX), query.platform, parts_to_search);
       rows.next();) {
    PartRow row;
    rows.read(row.commit, row.run, row.part, row.ran, row.skipped);
    const auto newer = search.commits.size() - search.commits.count(row.commit);
    if (newer >= commits_to_search) break;
    search.visit(row, newer < timed);
  }
  return std::move(search.found);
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
      RunId run = 0;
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
    for (const auto test :
         db.query("SELECT DISTINCT test FROM failures WHERE project = ?1 AND run = ?2 AND incident IS NULL LIMIT 1000",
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
