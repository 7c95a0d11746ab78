#include "service/quarantine/disable_list.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/quarantine/terms.hpp"
#include "insights/search.hpp"
#include "service/insights/owners.hpp"
#include "service/quarantine/track_records.hpp"
#include "service/quarantine/upkeep.hpp"
#include "storage/quarantine/patterns.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

// "" for all.
std::string platform_of(const ListQuery& query, const Settings& settings) {
  Run asker{.platform = query.platform.empty() ? "default" : query.platform, .job = query.job};
  settings.apply_job_rules(asker);
  return query.platform.empty() && (query.job.empty() || asker.platform == "default") ? "" : asker.platform;
}

// Whether a listing is on the list that a query asks for.
auto wanted_by(const ListQuery& query, const Settings& settings) {
  return [platform = platform_of(query, settings), &query](const Listing& item) {
    return (platform.empty() || item.covers(platform)) && !item.is_fixed_by(query.fixes);
  };
}

void add_owners(Transaction& db, std::vector<Listing>& items) {
  auto owners = code_owners(db);
  const auto tests = tests_of_entries(db, items);
  for (auto& item : items) {
    const auto found = tests.find(item.id);
    const auto* const test = item.match == Match::pattern ? &item.test
                             : found == tests.end()       ? nullptr
                                                          : &found->second.front();
    item.owners = test == nullptr || test->file == "*" ? Owners{} : owners.of(*test);
  }
}

Result<DisableList> read_list(Transaction& db, const ListQuery& query, TimePoint now, bool ends_expired = false) {
  const auto newest = db.project.list_version;
  if (query.at && !storage::has_list_version(db, *query.at)) {
    return fail(
        Errc::not_found,
        "'at' is {}, which is no version of this list; its newest is {}. A restore from a backup loses the later ones",
        *query.at, newest);
  }
  DisableList list{.version = query.at.value_or(newest), .platform = platform_of(query, db.project.settings)};
  const auto all = query.at && query.at != newest
                       ? std::make_shared<const std::vector<Listing>>(storage::listings_at(db, *query.at))
                       : storage::current_listings(db);
  const auto is_wanted = wanted_by(query, db.project.settings);
  std::ranges::copy_if(*all, std::back_inserter(list.items), is_wanted);
  if (ends_expired) {
    for (auto& item : list.items) detectors::end_expired_terms(item, now);
    std::erase_if(list.items, [&](const Listing& item) { return !item.is_open() || !is_wanted(item); });
  }
  if (!query.with_progress) return list;
  for (auto& item : list.items) item.overdue = db.project.settings.is_overdue(item.since, now);
  add_progress(db, list.items);
  add_owners(db, list.items);
  const insights::Search search{query.text};
  std::erase_if(list.items, [&](const Listing& item) {
    return !insights::is_owned_by(*item.owners, query.owner) || !search.finds(item.test);
  });
  return list;
}

}  // namespace

std::map<QuarantineId, std::vector<Test>> tests_of_entries(Transaction& db, std::span<const Listing> listings) {
  auto tests = storage::tests_of_patterns(db, listings);
  TestSet ids;
  for (const auto& listing : listings) {
    if (listing.match == Match::exact) ids.push_back(listing.test.id);
  }
  const auto exact = storage::find_tests(db, ids);
  for (const auto& listing : listings) {
    if (listing.match == Match::exact) tests[listing.id] = {exact.at(listing.test.id)};
  }
  return tests;
}

Result<DisableList> fresh_list(const Service& service, const Call& call, const ListQuery& query) {
  {
    Transaction db{service.database, storage::Access::read};
    const auto opened = open_existing(db, service, call);
    if (opened && service.last_known) service.last_known->note_list(db);
    if (opened && (query.at || !list_needs_upkeep(db, call.now))) return read_list(db, query, call.now);
    if (!opened && opened.error().code != Errc::not_found) return fail(opened.error());
    if (!opened && query.at > 0) return fail(opened.error());
    // A project that the config file names, with tests to disable, has a list before its first upload.
    const bool configured =
        service.settings.contains(call.project) && !service.settings.at(call.project).always_disable.empty();
    if (!opened && !configured) return DisableList{.warnings = {opened.error().detail}};
  }
  const auto hindrance = bring_list_up_to_date(service, call, Missing::create);
  auto list = read_project<DisableList>(
      service, call, [&](Transaction& db) { return read_list(db, query, call.now, true); }, false);
  if (!hindrance) return list;
  if (!list) throw storage::StorageError{*hindrance};
  list->warnings.push_back(fmt::format("The list could not be brought up to date ({})", *hindrance));
  list->stale = true;
  return list;
}

std::optional<ClientList> stale_list(const Service& service, const Call& call, const ListQuery& query) {
  const auto known = service.last_known ? service.last_known->snapshot(call.project) : nullptr;
  if (!known || !query.owner.empty() || !query.text.empty() ||
      query.at.value_or(known->list.version) != known->list.version)
    return std::nullopt;
  ClientList list{
      .version = known->list.version,
      .settings = known->project.settings,
      .warnings = {"The database is unreachable. This is the last list that this server knew, and may be stale"},
      .stale = true};
  const auto is_wanted = wanted_by(query, list.settings);
  list.entries = known->list.entries;
  detectors::drop_expired(list, call.now);
  std::erase_if(list.entries, [&](const ClientList::Entry& entry) { return !is_wanted(entry.listing); });
  return list;
}

Result<DisableList> disable_list(const Service& service, const Call& call, const ListQuery& query) {
  try {
    return fresh_list(service, call, query);
  } catch (const storage::StorageError&) {
    auto known = stale_list(service, call, query);
    if (!known) throw;
    DisableList list{.version = known->version,
                     .warnings = known->warnings,
                     .stale = true,
                     .platform = platform_of(query, known->settings)};
    for (auto& entry : known->entries) list.items.push_back(std::move(entry.listing));
    return list;
  }
}

std::optional<ListVersion> settled_version(const Service& service, const Call& call, const std::string& platform) {
  try {
    Transaction db{service.database, storage::Access::read};
    if (!open_existing(db, service, call) || list_needs_upkeep(db, call.now)) return std::nullopt;
    return ListVersion{db.project.list_version, db.caches().generation, db.project.settings.platform_for(platform)};
  } catch (const storage::StorageError&) {
    return std::nullopt;
  }
}

}  // namespace deflake::service
