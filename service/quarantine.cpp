#include "service/quarantine.hpp"

#include "detectors/life_cycle.hpp"
#include "model/report.hpp"
#include "model/text.hpp"
#include "service/listing.hpp"
#include "storage/failures.hpp"
#include "storage/quarantines.hpp"
#include "storage/tests.hpp"

namespace deflake::service {
namespace {

using storage::Access;
using storage::Transaction;

Result<DisableList> read_list(Transaction& db, const ListQuery& query) {
  const auto newest = db.project.list_version;
  if (query.at > newest)
    return fail(Errc::not_found, "'at' is {}, but the list's newest version is {}", *query.at, newest);
  DisableList list{query.at.value_or(newest),
                   query.at ? storage::listings_at(db, *query.at) : storage::current_listings(db)};
  std::erase_if(list.items, [&](const auto& item) { return !query.platform.empty() && !item.covers(query.platform); });
  return list;
}

Result<Quarantine> existing_quarantine(Transaction& db, QuarantineId id) {
  auto quarantine = storage::find_quarantine(db, id);
  if (!quarantine) return fail(Errc::not_found, "There is no quarantine {} in project {}", id, quote(db.project.name));
  return std::move(*quarantine);
}

// A test may be disabled before its first result, but a slip in its name should not pass unnoticed.
Test find_or_add_test(Transaction& db, Test wanted, std::vector<std::string>& warnings) {
  if (auto known = storage::find_test(db, wanted.suite, wanted.name)) return std::move(*known);
  auto warning = fmt::format("No run has had a test {} in suite {} yet", quote(wanted.name), quote(wanted.suite));
  for (const auto& namesake : storage::tests_named(db, wanted.name)) {
    warning += fmt::format("; suite {} has one", quote(namesake.suite));
  }
  warnings.push_back(std::move(warning));
  const Execution execution{.suite = wanted.suite, .name = wanted.name};
  wanted.id = storage::identify_tests(db, {&execution, 1}, false).front();
  return wanted;
}

Quarantine quarantine_for(Transaction& db, const DisableRequest& request, std::vector<std::string>& warnings) {
  const auto test = find_or_add_test(db, request.test, warnings);
  auto quarantine = storage::quarantine_of_test(db, test.id).value_or(Quarantine{.listing = {.test = test}});
  detectors::learn_signatures(quarantine, storage::recent_flakes(db, test.id, "", TimePoint{}));
  return quarantine;
}

}  // namespace

Result<DisableList> disable_list(const Service& service, const Call& call, const ListQuery& query) {
  {
    Transaction db{service.database, Access::read};
    if (auto opened = open_existing(db, service, call); !opened) {
      if (opened.error().code != Errc::not_found) return fail(opened.error());
      return DisableList{.warnings = {opened.error().detail}};
    }
    if (query.at || storage::expired_quarantines(db, call.now).empty()) return read_list(db, query);
  }
  Transaction db{service.database, Access::write};
  if (auto opened = open_existing(db, service, call); !opened) return fail(opened.error());
  expire_listings(db, call.now);
  auto list = read_list(db, query);
  db.commit();
  return list;
}

Result<Listing> get_listing(const Service& service, const Call& call, QuarantineId id) {
  Transaction db{service.database, Access::read};
  if (auto opened = open_existing(db, service, call); !opened) return fail(opened.error());
  return existing_quarantine(db, id).map([](Quarantine quarantine) { return std::move(quarantine.listing); });
}

Result<ListChange> disable(const Service& service, const Call& call, const DisableRequest& request) {
  if (request.until && *request.until <= call.now) {
    return fail(Errc::invalid, "'until' is {}, which has passed", format_time(*request.until));
  }
  Transaction db{service.database, Access::write};
  if (auto opened = open_or_create(db, service, call); !opened) return fail(opened.error());
  expire_listings(db, call.now);
  ListChange change;
  auto quarantine = quarantine_for(db, request, change.warnings);
  auto decisions = detectors::list_by_hand(quarantine, request, call.now);
  change.decisions = enact(db, quarantine, std::move(decisions), {call.actor, call.now});
  change.listing = quarantine.listing;
  db.commit();
  return change;
}

Result<ListChange> enable(const Service& service, const Call& call, QuarantineId id, const std::string& platform,
                          const std::string& reason) {
  Transaction db{service.database, Access::write};
  if (auto opened = open_existing(db, service, call); !opened) return fail(opened.error());
  expire_listings(db, call.now);
  auto quarantine = existing_quarantine(db, id);
  if (!quarantine) return fail(quarantine.error());
  const auto& listing = quarantine->listing;
  if (!listing.is_open()) return fail(Errc::not_found, "Quarantine {} is not on the list: it is already closed", id);
  if (!platform.empty() && !listing.covers(platform)) {
    const auto where = listing.platforms().empty() ? "all platforms but " + join(listing.except_platforms(), ", ")
                                                   : join(listing.platforms(), ", ");
    return fail(Errc::not_found, "Quarantine {} does not cover the platform {}: it covers {}", id, quote(platform),
                where);
  }
  auto decision =
      detectors::release(*quarantine, platform, release_mark(db.project), reason.empty() ? "Enabled by hand" : reason);
  auto decisions = enact(db, *quarantine, {std::move(decision)}, {call.actor, call.now});
  db.commit();
  return ListChange{listing, std::move(decisions)};
}

}  // namespace deflake::service
