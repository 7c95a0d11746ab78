#include "storage/quarantines.hpp"

#include <algorithm>

namespace deflake::storage {
namespace {

template <class... Args>
std::vector<Quarantine> select_quarantines(Transaction& db, std::string_view where, const Args&... args) {
  const auto sql =
      fmt::format("SELECT listing, signatures, releases, reopenings FROM quarantines WHERE project = ?1 AND {}", where);
  std::vector<Quarantine> found;
  for (auto rows = db.query(sql, args...); rows.next();) {
    auto& quarantine = found.emplace_back();
    rows.read(quarantine.listing, quarantine.signatures, quarantine.releases, quarantine.reopenings);
  }
  return found;
}

template <class... Args>
std::vector<Listing> select_listings(Transaction& db, std::string_view where, const Args&... args) {
  auto listings = db.query(fmt::format("SELECT listing FROM listings WHERE project = ?1 AND {}", where), args...)
                      .template column<Listing>();
  std::ranges::sort(listings, {}, &Listing::id);
  return listings;
}

std::optional<TestId> exact_test(const Listing& listing) {
  return listing.match == Match::exact ? std::optional{listing.test.id} : std::nullopt;
}

void publish(Transaction& db, const Listing& listing) {
  const auto shown =
      db.query("SELECT listing FROM listings WHERE project = ?1 AND quarantine = ?2 AND removed IS NULL", listing.id)
          .scalar<std::string>();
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

void save_quarantine(Transaction& db, Quarantine& quarantine) {
  auto& listing = quarantine.listing;
  if (listing.id == 0) listing.id = ++db.project.last_quarantine;
  db.execute(
      "INSERT INTO quarantines VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
      "ON CONFLICT (project, id) DO UPDATE SET listing = ?4, signatures = ?5, releases = ?6, reopenings = ?7",
      listing.id, exact_test(listing), listing, quarantine.signatures, quarantine.releases, quarantine.reopenings);
  publish(db, listing);
}

std::vector<Listing> current_listings(Transaction& db) { return select_listings(db, "removed IS NULL"); }

std::vector<Listing> listings_at(Transaction& db, std::int64_t version) {
  return select_listings(db, "added <= ?2 AND (removed IS NULL OR removed > ?2)", version);
}

std::vector<QuarantineId> expired_quarantines(Transaction& db, TimePoint now) {
  return db
      .query(
          "SELECT quarantine FROM listings WHERE project = ?1 AND removed IS NULL AND expires <= ?2 ORDER BY expires",
          now)
      .column<QuarantineId>();
}

}  // namespace deflake::storage
