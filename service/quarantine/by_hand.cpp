#include "service/quarantine/by_hand.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "service/quarantine/changes.hpp"
#include "service/quarantine/track_records.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/test_ids.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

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
  const auto last = db.project.last_test;
  const Run source{.folder = wanted.folder, .by = {.trusted = true}};
  const auto identified = storage::identify_tests(db, {&execution, 1}, source);
  storage::save_tests(db, identified);
  const auto id = identified.ids.front();
  if (known && id > last) warnings.push_back(fmt::format("No run has had it in folder {} yet", quote(wanted.folder)));
  return storage::find_test(db, storage::successor_of(db, id).value_or(id)).value();
}

Result<ListChange> enable_one(Transaction& db, const Call& call, QuarantineId id, const std::string& platform,
                              const std::string& reason) {
  auto quarantine = existing_quarantine(db, id);
  if (!quarantine) return fail(quarantine.error());
  const auto named = db.project.settings.platform_for(platform);
  if (auto allowed = detectors::check_can_enable(*quarantine, named); !allowed) return fail(allowed.error());
  auto decision =
      detectors::release(*quarantine, named, release_mark(db.project), reason.empty() ? "Enabled by hand" : reason);
  auto decisions = save_and_log(db, *quarantine, {std::move(decision)}, {call.actor, call.now});
  return ListChange{quarantine->listing, std::move(decisions)};
}

}  // namespace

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

Result<Listing> get_listing(const Service& service, const Call& call, QuarantineId id) {
  return read_project<Listing>(service, call, [&](Transaction& db) {
    return existing_quarantine(db, id).map([&](Quarantine quarantine) {
      add_progress(db, {&quarantine.listing, 1});
      quarantine.listing.overdue =
          quarantine.listing.is_open() && db.project.settings.is_overdue(quarantine.listing.since, call.now);
      return std::move(quarantine.listing);
    });
  });
}

Result<ListChange> disable(const Service& service, const Call& call, DisableRequest request) {
  if (request.until && *request.until <= call.now) {
    return fail(Errc::invalid, "'until' is {}, which has passed", format_time(*request.until));
  }
  const auto forge = service.forge_of(call.project);
  if (!IssueName{request.issue_key}.is_in(forge.issue_key()))
    return fail(Errc::invalid, "'issue' is one of {}, which is not this project's tracker", quote(request.issue_key));
  return write_project<ListChange>(service, call, Missing::create, [&](Transaction& db) -> Result<ListChange> {
    request.platforms = db.project.settings.platforms_for(request.platforms);
    ListChange change;
    auto quarantine = quarantine_for(db, request, change.warnings);
    if (!quarantine) return fail(quarantine.error());
    auto decisions = detectors::list_by_hand(*quarantine, request, call.now);
    if (request.issue && !forge.issue_key().empty())
      quarantine->listing.issue_url = forge.issues_url + std::to_string(*request.issue);
    change.decisions = save_and_log(db, *quarantine, std::move(decisions), {call.actor, call.now});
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
