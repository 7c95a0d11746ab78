#include "service/merging.hpp"

#include <utility>
#include <vector>

#include <fmt/format.h>

#include "detectors/life_cycle.hpp"
#include "model/text.hpp"
#include "service/history.hpp"
#include "service/listing.hpp"
#include "storage/days.hpp"
#include "storage/decisions.hpp"
#include "storage/merges.hpp"
#include "storage/quarantines.hpp"
#include "storage/trunk.hpp"
#include "storage/watches.hpp"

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
void pass_on_watches(Transaction& db, TestId old, TestId successor) {
  for (auto& earlier : storage::watches_of_test(db, old)) {
    auto watch = storage::find_watch(db, earlier.platform, successor).value_or(earlier);
    watch.test = successor;
    watch.variants.merge(earlier.variants);
    watch.signatures.merge(earlier.signatures);
    storage::save_watch(db, watch);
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
  into.listing.earned.insert(from.listing.earned.begin(), from.listing.earned.end());
  into.signatures.insert(from.signatures.begin(), from.signatures.end());
  into.held.merge(std::exchange(from.held, {}));
  std::erase_if(into.held, [&](const auto& hold) { return into.listing.covers(hold.first); });
  std::vector<Decision> closing;
  if (from.listing.is_open())
    closing.push_back(detectors::release(from, "", release_mark(db.project),
                                         fmt::format("Entry {} takes its place", into.listing.id)));
  enact(db, from, std::move(closing), author);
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
    pass_on_watches(db, id, successor);
    // Trunk no longer runs the old name, so no pass would ever end these.
    for (const auto& status : storage::list_platforms(db)) {
      for (const auto& streak : storage::load_streaks(db, status.platform, id, id)) storage::delete_streak(db, streak);
    }

    Decision decision{.action = Action::merge,
                      .reason = fmt::format("It was called {} in suite {}", quote(old->name), quote(old->suite)),
                      .evidence = {{"merged_test", id}},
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
    return enact(db, *quarantine, {decision}, author).front();
  });
}

}  // namespace deflake::service
