#include "storage/quarantine/quarantines.hpp"

namespace deflake::storage {
namespace {

template <class... Args>
std::vector<Quarantine> select_quarantines(Transaction& db, std::string_view where, const Args&... args) {
  return db.column<Quarantine>(fmt::format("SELECT state FROM quarantines WHERE project = ?1 AND {}", where), args...);
}

template <class... Args>
std::vector<Listing> select_listings(Transaction& db, std::string_view where, const Args&... args) {
  auto listings =
      db.column<Listing>(fmt::format("SELECT listing FROM listings WHERE project = ?1 AND {}", where), args...);
  std::ranges::sort(listings, {}, &Listing::id);
  return listings;
}

// A first sieve, which saves parsing every entry for each one of an import. The caller checks what it lets through.
constexpr std::string_view holding_text = "replace(state, ?2, '') <> state ORDER BY id";

Quarantine inexact_quarantine(Transaction& db, Listing blank) {
  for (auto& quarantine :
       select_quarantines(db, fmt::format("test IS NULL AND {}", holding_text), to_json_column(blank.test.name))) {
    if (quarantine.listing.match == blank.match && quarantine.listing.pattern() == blank.pattern()) return quarantine;
  }
  return {.listing = std::move(blank)};
}

std::optional<TestId> exact_test(const Listing& listing) {
  return listing.match == Match::exact ? std::optional{listing.test.id} : std::nullopt;
}

void publish(Transaction& db, const Listing& listing) {
  const auto shown = db.scalar<std::string>(
      "SELECT listing FROM listings WHERE project = ?1 AND quarantine = ?2 AND removed IS NULL", listing.id);
  if (shown == (listing.is_open() ? std::optional{to_json_column(listing)} : std::nullopt)) return;
  const auto version = ++db.project.list_version;
  db.execute("UPDATE listings SET removed = ?3 WHERE project = ?1 AND quarantine = ?2 AND removed IS NULL", listing.id,
             version);
  if (!listing.is_open()) return;
  db.execute("INSERT INTO listings VALUES (?1, ?2, ?3, NULL, ?4, ?5, ?6)", listing.id, version, exact_test(listing),
             listing.manual ? listing.manual->until : std::nullopt, listing);
}

}  // namespace

std::optional<Quarantine> find_quarantine(Transaction& db, QuarantineId id) {
  return first_of(select_quarantines(db, "id = ?2", id));
}

std::optional<Quarantine> quarantine_of_test(Transaction& db, TestId test) {
  return first_of(select_quarantines(db, "test = ?2", test));
}

Quarantine quarantine_of_pattern(Transaction& db, const TestPattern& pattern) {
  return inexact_quarantine(
      db, {.match = Match::pattern, .test = {.suite = pattern.suite, .name = pattern.name, .file = pattern.file}});
}

Quarantine quarantine_of_pytorch_test(Transaction& db, const Test& test) {
  return inexact_quarantine(db, {.match = Match::pytorch, .test = {.suite = test.suite, .name = test.name}});
}

std::vector<Quarantine> quarantines_with_issue(Transaction& db, std::int64_t number) {
  auto found = select_quarantines(db, holding_text, stored_issue(number));
  std::erase_if(found, [&](const Quarantine& quarantine) { return quarantine.listing.issue != number; });
  return found;
}

std::vector<Quarantine> active_quarantines(Transaction& db) { return select_quarantines(db, "active = 1 ORDER BY id"); }

std::vector<Quarantine> held_quarantines(Transaction& db, const PageRequest& page) {
  return select_quarantines(db, "held = 1 AND id > ?2 ORDER BY id LIMIT ?3", page.after.value_or(0), page.limit + 1);
}

void save_quarantine(Transaction& db, Quarantine& quarantine) {
  static const auto sql = Columns{"id, test, active, held, seen_day, state"}.upsert("quarantines", 1);
  auto& listing = quarantine.listing;
  if (!listing.id) listing.id = ++db.project.last_quarantine;
  const bool held = !quarantine.held.empty();
  db.execute(sql, listing.id, exact_test(listing), held || listing.is_open(), held, db.project.days, quarantine);
  publish(db, listing);
}

void mark_seen_today(Transaction& db, const TestSet& tests) {
  if (tests.empty()) return;
  const auto today = db.project.days;
  const auto unseen = db.column<TestId>(
      "SELECT test FROM quarantines WHERE project = ?1 AND active = 1 AND seen_day < ?2 "
      "AND test BETWEEN ?3 AND ?4",
      today, tests.front(), tests.back());
  for (const auto test : unseen) {
    if (has_test(tests, test))
      db.execute("UPDATE quarantines SET seen_day = ?3 WHERE project = ?1 AND test = ?2", test, today);
  }
}

std::vector<Quarantine> quarantines_unseen_since(Transaction& db, std::int64_t day) {
  return select_quarantines(db, "active = 1 AND seen_day < ?2 AND test IS NOT NULL ORDER BY id", day);
}

std::shared_ptr<const std::vector<Listing>> current_listings(Transaction& db) {
  auto& caches = db.caches();
  const auto version = db.project.list_version;
  if (const std::scoped_lock lock{caches.lists_mutex}; caches.lists[db.project.id].first == version && version > 0)
    return caches.lists[db.project.id].second;
  auto listings = std::make_shared<const std::vector<Listing>>(select_listings(db, "removed IS NULL"));
  db.after_commit([&caches, project = db.project.id, version, listings] {
    const std::scoped_lock lock{caches.lists_mutex};
    if (auto& known = caches.lists[project]; known.first < version) known = {version, listings};
  });
  return listings;
}

std::vector<Listing> pattern_listings(Transaction& db) {
  return select_listings(db, "removed IS NULL AND test IS NULL");
}

std::optional<Listing> listing_at(Transaction& db, QuarantineId id, std::int64_t version) {
  return first_of(
      select_listings(db, "quarantine = ?2 AND added <= ?3 AND (removed IS NULL OR removed > ?3)", id, version));
}

std::vector<Listing> listings_at(Transaction& db, std::int64_t version) {
  return select_listings(db, "added <= ?2 AND (removed IS NULL OR removed > ?2)", version);
}

std::vector<QuarantineId> expired_quarantines(Transaction& db, TimePoint now) {
  return db.column<QuarantineId>(
      "SELECT quarantine FROM listings WHERE project = ?1 AND removed IS NULL AND expires <= ?2 ORDER BY expires, "
      "quarantine",
      now);
}

}  // namespace deflake::storage
