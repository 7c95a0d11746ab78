#include "storage/quarantine/patterns.hpp"

#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::storage {
namespace {

using Matches = std::vector<std::pair<QuarantineId, TestId>>;

std::set<QuarantineId> matched_patterns(Transaction& db) {
  const auto ids = db.column<QuarantineId>("SELECT quarantine FROM matched_patterns WHERE project = ?1");
  return {ids.begin(), ids.end()};
}

// One search of all tests, for all the listings.
void search_for_patterns(Transaction& db, std::vector<Listing> listings,
                         const std::function<void(QuarantineId, const Test&)>& found) {
  if (listings.empty()) return;
  const Patterns patterns{std::move(listings)};
  for_each_test(db, [&](const Test& test) {
    for (const auto index : patterns.matching(test.suite, test.name, test.file)) found(patterns.all()[index].id, test);
  });
}

void insert_matches(Transaction& db, const Matches& matches) {
  db.insert_all(
      "pattern_tests", matches, [](const auto& match) { return values_of(match.first, match.second); },
      "ON CONFLICT DO NOTHING");
}

}  // namespace

void match_patterns(Transaction& db) {
  if (std::exchange(db.project.patterns_matched, db.project.patterns_version) == db.project.patterns_version) return;
  auto closed = matched_patterns(db);
  std::vector<Listing> added;
  for (const auto patterns = current_patterns(db); const auto& listing : patterns->all()) {
    if (closed.erase(listing.id) == 0) added.push_back(listing);
  }
  for (const auto* table : {"matched_patterns", "pattern_tests"})
    db.execute_in(fmt::format("DELETE FROM {} WHERE project = ?1 AND quarantine IN", table),
                  std::vector(closed.begin(), closed.end()));
  db.insert_all("matched_patterns", added, [](const Listing& listing) { return values_of(listing.id); });
  Matches matches;
  search_for_patterns(db, std::move(added),
                      [&](QuarantineId id, const Test& test) { matches.emplace_back(id, test.id); });
  insert_matches(db, matches);
}

void match_tests(Transaction& db, const TestSet& tests) {
  if (tests.empty()) return;
  match_patterns(db);
  const auto patterns = current_patterns(db);
  if (patterns->all().empty()) return;
  db.execute_in("DELETE FROM pattern_tests WHERE project = ?1 AND test IN", tests);
  Matches matches;
  for (const auto& [id, test] : find_tests(db, tests)) {
    for (const auto index : patterns->matching(test.suite, test.name, test.file))
      matches.emplace_back(patterns->all()[index].id, id);
  }
  insert_matches(db, matches);
}

std::set<TestId> tests_matched_by_patterns(Transaction& db, const TestSet& among) {
  std::set<TestId> found;
  db.query_among("SELECT test FROM pattern_tests WHERE project = ?1 AND test", among,
                 [&](TestId test, Rows& /*rest*/) { found.insert(test); });
  return found;
}

std::map<QuarantineId, std::vector<Test>> tests_of_patterns(Transaction& db, std::span<const Listing> listings) {
  std::map<QuarantineId, std::vector<Test>> found;
  if (std::ranges::count(listings, Match::exact, &Listing::match) == std::ssize(listings)) return found;
  const auto matched = matched_patterns(db);
  std::vector<QuarantineId> stored;
  std::vector<Listing> others;  // Of an earlier version of the list.
  for (const auto& listing : listings) {
    if (matched.contains(listing.id)) stored.push_back(listing.id);
    if (!matched.contains(listing.id) && listing.match != Match::exact) others.push_back(listing);
  }
  db.query_in(
      "SELECT p.quarantine, t.id, t.suite, t.name, t.file, t.selector, t.folder FROM pattern_tests p CROSS JOIN tests "
      "t "
      "WHERE p.project = ?1 AND t.project = ?1 AND t.id = p.test AND p.quarantine IN",
      stored, [&](Rows& rows) {
        QuarantineId id;
        rows.read(id);
        auto& test = found[id].emplace_back();
        rows.read(test.id, test.suite, test.name, test.file, test.selector, test.folder);
      });
  for (auto& [id, tests] : found) std::ranges::sort(tests, {}, &Test::id);
  search_for_patterns(db, std::move(others), [&](QuarantineId id, const Test& test) { found[id].push_back(test); });
  return found;
}

}  // namespace deflake::storage
