#include "service/quarantine/disable_list.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "insights/ranking.hpp"
#include "service/insights/owners.hpp"
#include "service/quarantine/track_records.hpp"
#include "service/quarantine/upkeep.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

constexpr std::chrono::seconds patience{1};

// Whether a listing is on the list that a query asks for.
auto wanted_by(const ListQuery& query, const Settings& settings) {
  Run asker{.platform = query.platform.empty() ? "default" : query.platform, .job = query.job};
  settings.apply_job_rules(asker);
  const auto platform =
      query.platform.empty() && (query.job.empty() || asker.platform == "default") ? "" : asker.platform;
  return [platform, &query](const Listing& item) {
    return (platform.empty() || item.covers(platform)) && !item.is_fixed_by(query.fixes);
  };
}

Result<DisableList> read_list(Transaction& db, const ListQuery& query) {
  const auto newest = db.project.list_version;
  if (query.at > newest) {
    return fail(Errc::not_found, "'at' is {}, but the list's newest version is {}", *query.at, newest);
  }
  DisableList list{query.at.value_or(newest),
                   query.at ? storage::listings_at(db, *query.at) : *storage::current_listings(db)};
  std::erase_if(list.items, std::not_fn(wanted_by(query, db.project.settings)));
  if (!query.with_progress) return list;
  auto owners = code_owners(db);
  for (auto& item : list.items) {
    item.progress = progress_of(db, item);
    const auto tests = item.match == Match::exact     ? std::vector{storage::find_test(db, item.test.id).value()}
                       : item.match == Match::pytorch ? storage::tests_matching_as_pytorch(db, item.test)
                                                      : std::vector{item.test};
    item.owners = tests.empty() || tests.front().file == "*" ? Owners{} : owners.of(tests.front());
  }
  std::erase_if(list.items, [&](const Listing& item) {
    return !insights::is_owned_by(*item.owners, query.owner) || !insights::mentions(item.test, query.text);
  });
  return list;
}

}  // namespace

Result<DisableList> fresh_list(const Service& service, const Call& call, const ListQuery& query) {
  {
    Transaction db{service.database, storage::Access::read};
    const auto opened = open_existing(db, service, call);
    if (opened && service.last_known) service.last_known->note_list(db);
    if (opened && (query.at || !list_needs_upkeep(db, call.now))) return read_list(db, query);
    if (!opened && opened.error().code != Errc::not_found) return fail(opened.error());
    // A project that the config file names, with tests to disable, has a list before its first upload.
    const bool configured =
        service.settings.contains(call.project) && !service.settings.at(call.project).always_disable.empty();
    if (!opened && !configured) return DisableList{.warnings = {opened.error().detail}};
  }
  const auto read = [&](Transaction& db) { return read_list(db, query); };
  const auto as_it_is = [&](std::string_view why) {
    auto list = read_project<DisableList>(service, call, read);
    if (!list) throw storage::StorageError{std::string{why}};
    list->warnings.push_back(fmt::format("The list could not be brought up to date ({})", why));
    return list;
  };
  // A writer may hold the project for long, which must not take all the threads that read.
  const auto soon = std::chrono::steady_clock::now() + std::chrono::milliseconds{5};
  const std::unique_lock turn{service.upkeep_mutex, std::max(service.upkeep_since.load() + patience, soon)};
  if (!turn) return as_it_is("the database is busy");
  service.upkeep_since = std::chrono::steady_clock::now();
  try {
    return write_project<DisableList>(service, call, Missing::create, read);
  } catch (const storage::StorageError& error) {
    return as_it_is(service.last_known ? "the database cannot be written" : error.what());
  }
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
    DisableList list{.version = known->version, .warnings = known->warnings, .stale = true};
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
