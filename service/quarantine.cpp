#include "service/quarantine.hpp"

#include "detectors/life_cycle.hpp"
#include "detectors/ranking.hpp"
#include "model/report.hpp"
#include "model/text.hpp"
#include "service/listing.hpp"
#include "service/owners.hpp"
#include "service/upkeep.hpp"
#include "service/watching.hpp"
#include "storage/failures.hpp"
#include "storage/merges.hpp"
#include "storage/quarantines.hpp"
#include "storage/tests.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

Result<DisableList> read_list(Transaction& db, const ListQuery& query) {
  const auto newest = db.project.list_version;
  if (query.at > newest) {
    return fail(Errc::not_found, "'at' is {}, but the list's newest version is {}", *query.at, newest);
  }
  DisableList list{query.at.value_or(newest),
                   query.at ? storage::listings_at(db, *query.at) : *storage::current_listings(db)};
  Run asker{.platform = query.platform.empty() ? "default" : query.platform, .job = query.job};
  db.project.settings.place(asker);
  const auto platform =
      query.platform.empty() && (query.job.empty() || asker.platform == "default") ? "" : asker.platform;
  std::erase_if(list.items, [&](const Listing& item) {
    return (!platform.empty() && !item.covers(platform)) || item.is_fixed_by(query.fixes);
  });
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
    return !detectors::is_owned_by(*item.owners, query.owner) || !detectors::mentions(item.test, query.text);
  });
  return list;
}

Result<Quarantine> existing_quarantine(Transaction& db, QuarantineId id) {
  auto quarantine = storage::find_quarantine(db, id);
  if (!quarantine) return fail(Errc::not_found, "There is no quarantine {} in project {}", id, quote(db.project.name));
  return std::move(*quarantine);
}

std::string warn_of_unknown(Transaction& db, const Test& wanted) {
  auto warning = fmt::format("No run has had a test {} in suite {} yet", quote(wanted.name), quote(wanted.suite));
  for (const auto& namesake : storage::tests_named(db, wanted.name)) {
    warning += fmt::format("; suite {} has one", quote(namesake.suite));
  }
  if (contains(wanted.name, "*") || contains(wanted.suite, "*")) warning += R"(. For a glob, add "match": "pattern")";
  return warning;
}

// A test may be disabled before its first result, but a slip in its name should not pass unnoticed.
Test find_or_add_test(Transaction& db, const Test& wanted, std::vector<std::string>& warnings) {
  const bool known = storage::find_test(db, wanted.suite, wanted.name).has_value();
  if (!known) warnings.push_back(warn_of_unknown(db, wanted));
  const Execution execution{.suite = wanted.suite, .name = wanted.name};
  const auto id = storage::identify_tests(db, {&execution, 1}, true).front();
  return storage::find_test(db, storage::successor_of(db, id).value_or(id)).value();
}

Result<void> check_can_enable(const Quarantine& quarantine, const std::string& platform) {
  const auto& listing = quarantine.listing;
  if (!listing.is_open()) {
    return fail(Errc::not_found, "Quarantine {} is not on the list: it is {}", listing.id,
                quarantine.held.empty() ? "already closed" : "waiting for approval");
  }
  if (quarantine.from_settings) {
    return fail(Errc::conflict, "Quarantine {} comes from the setting 'always_disable'. Change it there", listing.id);
  }
  if (platform.empty() || listing.covers(platform)) return {};
  const auto where = listing.platforms().empty() ? "all platforms but " + join(listing.except_platforms(), ", ")
                                                 : join(listing.platforms(), ", ");
  return fail(Errc::not_found, "Quarantine {} does not cover the platform {}: it covers {}", listing.id,
              quote(platform), where);
}

Result<ListChange> enable_one(Transaction& db, const Call& call, QuarantineId id, const std::string& platform,
                              const std::string& reason) {
  auto quarantine = existing_quarantine(db, id);
  if (!quarantine) return fail(quarantine.error());
  const auto named = db.project.settings.platform_for(platform);
  if (auto allowed = check_can_enable(*quarantine, named); !allowed) return fail(allowed.error());
  auto decision =
      detectors::release(*quarantine, named, release_mark(db.project), reason.empty() ? "Enabled by hand" : reason);
  auto decisions = enact(db, *quarantine, {std::move(decision)}, {call.actor, call.now});
  return ListChange{quarantine->listing, std::move(decisions)};
}

}  // namespace

Result<DisableList> disable_list(const Service& service, const Call& call, const ListQuery& query) {
  {
    Transaction db{service.database, storage::Access::read};
    const auto opened = open_existing(db, service, call);
    if (opened && (query.at || !list_needs_upkeep(db, call.now))) return read_list(db, query);
    if (!opened && opened.error().code != Errc::not_found) return fail(opened.error());
    // A project that the config file names, with tests to disable, has a list before its first upload.
    const bool configured =
        service.settings.contains(call.project) && !service.settings.at(call.project).always_disable.empty();
    if (!opened && !configured) return DisableList{.warnings = {opened.error().detail}};
  }
  const auto read = [&](Transaction& db) { return read_list(db, query); };
  try {
    return write_project<DisableList>(service, call, Missing::create, read);
  } catch (const storage::StorageError& error) {
    auto list = read_project<DisableList>(service, call, read);
    if (!list) throw;
    list->warnings.push_back(fmt::format("The list could not be brought up to date ({})", error.what()));
    return list;
  }
}

Result<Quarantine> quarantine_for(Transaction& db, const DisableRequest& request, std::vector<std::string>& warnings) {
  const auto& wanted = request.test;
  if (request.match == Match::pattern)
    return storage::quarantine_of_pattern(db, {wanted.suite, wanted.name, wanted.file});
  const auto test = find_or_add_test(db, wanted, warnings);
  if (db.project.settings.protects(test)) {
    return fail(Errc::conflict, "{} matches the project's setting 'never_disable'", quote(test.name));
  }
  auto quarantine = storage::quarantine_of_test(db, test.id).value_or(Quarantine{.listing = {.test = test}});
  detectors::learn_signatures(quarantine, storage::recent_flakes(db, test.id, "", TimePoint{}));
  return quarantine;
}

std::optional<ListVersion> settled_version(const Service& service, const Call& call, const std::string& platform) {
  Transaction db{service.database, storage::Access::read};
  if (!open_existing(db, service, call) || list_needs_upkeep(db, call.now)) return std::nullopt;
  return ListVersion{db.project.list_version, db.project.settings.platform_for(platform)};
}

Result<Listing> get_listing(const Service& service, const Call& call, QuarantineId id) {
  return read_project<Listing>(service, call, [&](Transaction& db) {
    return existing_quarantine(db, id).map([&](Quarantine quarantine) {
      quarantine.listing.progress = progress_of(db, quarantine.listing);
      return std::move(quarantine.listing);
    });
  });
}

Result<ListChange> disable(const Service& service, const Call& call, DisableRequest request) {
  if (request.until && *request.until <= call.now) {
    return fail(Errc::invalid, "'until' is {}, which has passed", format_time(*request.until));
  }
  return write_project<ListChange>(service, call, Missing::create, [&](Transaction& db) -> Result<ListChange> {
    request.platforms = db.project.settings.platforms_for(request.platforms);
    ListChange change;
    auto quarantine = quarantine_for(db, request, change.warnings);
    if (!quarantine) return fail(quarantine.error());
    auto decisions = detectors::list_by_hand(*quarantine, request, call.now);
    change.decisions = enact(db, *quarantine, std::move(decisions), {call.actor, call.now});
    change.listing = quarantine->listing;
    return change;
  });
}

Result<ListChange> enable(const Service& service, const Call& call, QuarantineId id, const std::string& platform,
                          const std::string& reason) {
  return write_project<ListChange>(service, call, Missing::refuse, [&](Transaction& db) -> Result<ListChange> {
    return enable_one(db, call, id, platform, reason);
  });
}

Result<Page<Decision>> enable_many(const Service& service, const Call& call, const EnableRequest& request) {
  return write_project<Page<Decision>>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Page<Decision>> {
    Page<Decision> made;
    for (const auto id : request.ids) {
      auto change = enable_one(db, call, id, request.platform, request.reason);
      if (!change) return fail(change.error());
      made.items.push_back(std::move(change->decisions.front()));
    }
    return made;
  });
}

}  // namespace deflake::service
