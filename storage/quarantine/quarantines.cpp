#include "storage/quarantine/quarantines.hpp"

#include "storage/stamp.hpp"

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

// A first sieve, which saves parsing every entry. The caller checks what it lets through.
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

void publish(Transaction& db, const Listing& listing, bool is_new) {
  const auto text = listing.is_open() ? std::optional{to_json_column(listing)} : std::nullopt;
  const auto shown =
      is_new
          ? std::nullopt
          : db.scalar<std::string>(
                "SELECT listing FROM listings WHERE project = ?1 AND quarantine = ?2 AND removed IS NULL", listing.id);
  if (shown == text) return;
  auto& project = db.project;
  const auto version = project.list_version = stamp_after(project.list_version);
  if (listing.match != Match::exact) project.patterns_version = version;
  if (shown)
    db.execute("UPDATE listings SET removed = ?3 WHERE project = ?1 AND quarantine = ?2 AND removed IS NULL",
               listing.id, version);
  if (text)
    db.execute("INSERT INTO listings VALUES (?1, ?2, ?3, NULL, ?4, ?5, ?6)", listing.id, version, exact_test(listing),
               listing.next_expiry(), *text);
}

// What `load` gives for one version of the list.
template <class T, class Load>
std::shared_ptr<const T> cached_for(Transaction& db, CacheByVersion<T>& cache, std::int64_t version, Load load) {
  static const auto none = std::make_shared<const T>();
  if (version == 0) return none;
  const auto known = cache.find(db.project.id);
  if (known && known->first == version) return known->second;
  auto loaded = std::make_shared<const T>(load());
  if (!known || known->first < version)
    db.after_commit([&cache, project = db.project.id, version, loaded] { cache.keep(project, {version, loaded}); });
  return loaded;
}

}  // namespace

std::optional<Quarantine> find_quarantine(Transaction& db, QuarantineId id) {
  return first_of(select_quarantines(db, "id = ?2", id));
}

std::optional<Quarantine> quarantine_of_test(Transaction& db, TestId test) {
  return first_of(select_quarantines(db, "test = ?2", test));
}

std::map<TestId, Quarantine> quarantines_of_tests(Transaction& db, const TestSet& tests) {
  std::map<TestId, Quarantine> found;
  db.query_among("SELECT test, state FROM quarantines WHERE project = ?1 AND test IS NOT NULL AND test", tests,
                 [&](TestId test, Rows& rows) { rows.read(found[test]); });
  return found;
}

std::vector<Quarantine> inexact_quarantines(Transaction& db) {
  return select_quarantines(db, "test IS NULL ORDER BY id");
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
  const bool is_new = !listing.id;
  if (is_new) listing.id = ++db.project.last_quarantine;
  const bool held = !quarantine.held.empty();
  db.execute(sql, listing.id, exact_test(listing), held || listing.is_open(), held, db.project.days, quarantine);
  publish(db, listing, is_new);
}

void mark_seen_today(Transaction& db, const TestSet& tests) {
  if (tests.empty()) return;
  const auto today = db.project.days;
  const auto load = [&] {
    return as_set(db.column<TestId>(
        "SELECT test FROM quarantines WHERE project = ?1 AND active = 1 AND seen_day < ?2 AND test BETWEEN ?3 AND ?4",
        today, tests.front(), tests.back()));
  };
  const auto unseen = db.recall("quarantines", load, today, tests.front(), tests.back());
  db.execute_in("UPDATE quarantines SET seen_day = ?2 WHERE project = ?1 AND test IS NOT NULL AND test IN",
                intersect(unseen, tests), today);
}

std::vector<Quarantine> quarantines_unseen_since(Transaction& db, std::int64_t day) {
  return select_quarantines(db, "active = 1 AND seen_day < ?2 AND test IS NOT NULL ORDER BY id", day);
}

std::shared_ptr<const std::vector<Listing>> current_listings(Transaction& db) {
  return cached_for(db, db.caches().lists, db.project.list_version,
                    [&] { return select_listings(db, "removed IS NULL"); });
}

std::shared_ptr<const Patterns> current_patterns(Transaction& db) {
  return cached_for(db, db.caches().patterns, db.project.patterns_version,
                    [&] { return select_listings(db, "removed IS NULL AND test IS NULL"); });
}

bool has_list_version(Transaction& db, std::int64_t version) {
  return version == 0 || db.exists(
                             "SELECT 1 FROM listings WHERE project = ?1 AND added = ?2 UNION ALL "
                             "SELECT 1 FROM listings WHERE project = ?1 AND removed = ?2",
                             version);
}

std::optional<Listing> listing_at(Transaction& db, QuarantineId id, std::int64_t version) {
  return first_of(
      select_listings(db, "quarantine = ?2 AND added <= ?3 AND (removed IS NULL OR removed > ?3)", id, version));
}

std::vector<Listing> listings_at(Transaction& db, std::int64_t version) {
  return select_listings(db, "added <= ?2 AND (removed IS NULL OR removed > ?2)", version);
}

std::vector<QuarantineId> expired_quarantines(Transaction& db, TimePoint now) {
  const auto first = db.recall("listings", [&] {
    return db.scalar<TimePoint>(
        "SELECT min(expires) FROM listings WHERE project = ?1 AND removed IS NULL AND expires IS NOT NULL");
  });
  if (!first || *first > now) return {};
  return db.column<QuarantineId>(
      "SELECT quarantine FROM listings WHERE project = ?1 AND removed IS NULL AND expires <= ?2 ORDER BY expires, "
      "quarantine",
      now);
}

}  // namespace deflake::storage
