#include "service/runs/merging.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include "detectors/quarantine/life_cycle.hpp"
#include "service/insights/history.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/merges.hpp"
#include "storage/trunk/trunk.hpp"
#include "util/text.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

Result<void> check_can_merge(Transaction& db, const Test& old, const Test& successor) {
  if (old.id == successor.id) return fail(Errc::invalid, "A test cannot be merged into itself");
  for (const auto* test : {&old, &successor}) {
    if (const auto later = storage::successor_of(db, test->id))
      return fail(Errc::conflict, "{} is already merged into test {}", quote(test->name), *later);
  }
  const auto from = storage::quarantine_of_test(db, old.id).value_or(Quarantine{}).listing;
  const auto into = storage::quarantine_of_test(db, successor.id).value_or(Quarantine{}).listing;
  if (from.is_open() && db.project.settings.protects(successor))
    return fail(Errc::conflict, "{} matches the project's setting 'never_disable'. Enable {} first",
                quote(successor.name), quote(old.name));
  if (from.manual && into.manual && from.manual != into.manual)
    return fail(Errc::conflict, "Both tests are disabled by hand, in different ways. Enable one of them first");
  return {};
}

// The successor's own totals are the newer, where it has any.
void pass_on_track_records(Transaction& db, TestId old, TestId successor) {
  for (auto& earlier : storage::track_records_of(db, old)) {
    auto record = storage::find_track_record(db, earlier.platform, successor).value_or(earlier);
    record.subject = successor;
    record.variants.merge(earlier.variants);
    record.signatures.merge(earlier.signatures);
    storage::save_track_record(db, record);
  }
}

// Where both have an entry, the successor's takes over and the other closes.
Quarantine fold_into(Transaction& db, Quarantine from, Quarantine into, const Author& author) {
  if (!into.listing.is_open()) {
    into.listing.origin = from.listing.origin;
    into.listing.reason = from.listing.reason;
    into.listing.since = from.listing.since;
  }
  if (!into.listing.manual) into.listing.manual = from.listing.manual;
  if (!into.listing.issue) {
    into.listing.issue = from.listing.issue;
    into.listing.issue_url = from.listing.issue_url;
  }
  into.listing.automatic.insert(from.listing.automatic.begin(), from.listing.automatic.end());
  into.signatures.insert(from.signatures.begin(), from.signatures.end());
  into.held.merge(std::exchange(from.held, {}));
  std::erase_if(into.held, [&](const auto& hold) { return into.listing.covers(hold.first); });
  std::vector<Decision> closing;
  if (from.listing.is_open())
    closing.push_back(detectors::release(from, "", release_mark(db.project),
                                         fmt::format("Entry {} takes its place", into.listing.id)));
  save_and_log(db, from, std::move(closing), author);
  return into;
}

}  // namespace

Result<Decision> merge_test(const Service& service, const Call& call, TestId id, TestId successor) {
  return write_project<Decision>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Decision> {
    const auto old = existing_test(db, id);
    const auto renamed = existing_test(db, successor);
    if (!old || !renamed) return fail(old ? renamed.error() : old.error());
    if (const auto allowed = check_can_merge(db, *old, *renamed); !allowed) return fail(allowed.error());
    storage::insert_merge(db, id, successor);
    pass_on_track_records(db, id, successor);
    // Trunk no longer runs the old name, so no pass would ever end these.
    for (const auto& status : storage::list_platforms(db)) {
      for (const auto& streak : storage::load_streaks(db, status.platform, id, id)) storage::delete_streak(db, streak);
    }

    Decision decision{.action = Action::merge,
                      .reason = fmt::format("It was called {} in suite {}", quote(old->name), quote(old->suite)),
                      .evidence = {{"merged_test", id.value}},
                      .time = call.now,
                      .test = *renamed,
                      .by = call.actor};
    auto quarantine = storage::quarantine_of_test(db, id);
    if (!quarantine) {
      storage::append_decision(db, decision);
      return decision;
    }
    const Author author{call.actor, call.now};
    if (auto own = storage::quarantine_of_test(db, successor))
      quarantine = fold_into(db, std::move(*quarantine), std::move(*own), author);
    quarantine->listing.test = *renamed;
    return save_and_log(db, *quarantine, {decision}, author).front();
  });
}

}  // namespace deflake::service
