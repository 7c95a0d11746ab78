#include "service/runs/merging.hpp"

#include <numeric>

#include "detectors/quarantine/merging.hpp"
#include "model/runs/steady_name.hpp"
#include "service/insights/history.hpp"
#include "service/quarantine/reconsidering.hpp"
#include "service/quarantine/upkeep.hpp"
#include "service/trunk/rebuilding.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/quarantine/track_records.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

Result<void> check_can_merge(Transaction& db, const Test& old, const Test& successor) {
  if (old.id == successor.id) return fail(Errc::invalid, "A test cannot be merged into itself");
  for (const auto* test : {&old, &successor}) {
    if (const auto later = storage::successor_of(db, test->id))
      return fail(Errc::conflict, "{} is already merged into test {}", quote(test->name), *later);
  }
  const auto from = storage::quarantine_of_test(db, old.id).value_or(Quarantine{}).listing;
  const auto into = storage::quarantine_of_test(db, successor.id).value_or(Quarantine{}).listing;
  return detectors::check_entries_merge(old, from, successor, into, db.project.settings);
}

void pass_on_history(Transaction& db, TestId id, TestId successor) {
  storage::insert_merge(
      db, {id, successor, storage::quarantine_of_test(db, id), storage::quarantine_of_test(db, successor)});
  for (const auto& earlier : storage::track_records_of(db, id)) {
    const auto own = storage::find_track_record(db, earlier.platform, successor);
    storage::save_track_record(db, detectors::inherit_record(earlier, own, successor));
  }
  // Trunk no longer runs the old name, so no pass would ever end these.
  for (const auto& status : storage::list_platforms(db)) {
    for (const auto& streak : storage::load_streaks(db, status.platform, id, id)) storage::delete_streak(db, streak);
  }
}

Decision decision_to_merge(const Test& old, const Test& successor) {
  return {.action = Action::merge,
          .reason = fmt::format("It was called {} in suite {}", quote(old.name), quote(old.suite)),
          .evidence = {{"merged_test", old.id.value}},
          .test = successor};
}

// Returns the decision as it was logged, if the old test had an entry.
std::optional<Decision> pass_on_entry(Transaction& db, const Test& old, const Test& successor, const Author& author) {
  auto quarantine = storage::quarantine_of_test(db, old.id);
  if (!quarantine) return std::nullopt;
  if (auto own = storage::quarantine_of_test(db, successor.id)) {
    save_and_log(db, *quarantine, detectors::fold_entry(*quarantine, *own, release_mark(db.project)), author);
    quarantine = std::move(own);
  }
  quarantine->listing.test = successor;
  return save_and_log(db, *quarantine, {decision_to_merge(old, successor)}, author).front();
}

// Returns the id of the entry that the old test has again, if it had one.
std::optional<QuarantineId> give_entry_back(Transaction& db, const Merge& merge, const Author& author) {
  auto merged = storage::quarantine_of_test(db, merge.into);
  if (!merge.its_entry || !merged) return std::nullopt;
  auto its_entry = *merge.its_entry;
  auto rest = detectors::without_merged_entry(*merged, its_entry, merge.other_entry.value_or(Quarantine{}));
  storage::save_quarantine(db, its_entry);
  std::vector<Decision> decisions;
  if (merged->listing.scope() != rest.listing.scope() && rest.listing.id)
    decisions.push_back(
        {Action::unmerge, "", fmt::format("What it took over is entry {} again", its_entry.listing.id)});
  if (!rest.listing.id && rest.listing.is_open()) decisions.push_back({Action::disable, "", rest.listing.reason});
  if (rest.listing.id || rest.listing.is_open()) save_and_log(db, rest, std::move(decisions), author);
  return its_entry.listing.id;
}

}  // namespace

Result<Decision> unmerge_test(const Service& service, const Call& call, TestId id, const std::string& reason) {
  return write_project<Decision>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Decision> {
    const auto old = existing_test(db, id);
    if (!old) return fail(old.error());
    const auto merge = storage::find_merge(db, id);
    if (!merge) return fail(Errc::not_found, "{} is not merged into another test", quote(old->name));
    if (const auto later = storage::successor_of(db, merge->into))
      return fail(Errc::conflict, "{} is merged into test {}, which is merged into test {}. Undo that merge first",
                  quote(old->name), merge->into, *later);
    storage::delete_merge(db, *merge);
    const Author author{call.actor, call.now};
    Decision decision{
        .action = Action::unmerge,
        .reason = reason.empty() ? "It is another test than " + quote(storage::find_test(db, merge->into).value().name)
                                 : reason,
        .evidence = {{"merged_into", merge->into.value}},
        .quarantine = give_entry_back(db, *merge, author),
        .test = *old};
    log_decision(db, decision, author);
    std::set<SignatureId> lost;
    for (const auto& flake : storage::recent_flakes(db, id, "", TimePoint{}))
      lost.insert(flake.failure.signatures.begin(), flake.failure.signatures.end());
    reconsider_test(db, merge->into, lost, decision);
    if (merge->its_entry)
      reconsider_test(db, id, merge->its_entry->signatures, decision);  // Its runs may be void by now.
    std::set<std::pair<std::string, std::string>> failed_on;
    for (const auto& past : storage::recent_failures(db, id, {.trunk_only = true}))
      failed_on.emplace(past.platform, past.failure.variant);
    for (const auto& [platform, variant] : failed_on)
      rebuild_streaks(db, {.platform = platform}, variant, {id}, {rules, call.now});
    for (const auto& status : storage::list_platforms(db))
      list_flaky_tests(db, status.platform, {id, merge->into}, {rules, call.now});
    db.project.list_settings = 0;  // The old entry may be one that the settings now forbid.
    keep_up_list(db, call.now);
    return decision;
  });
}

Result<Decision> merge_now(Transaction& db, const Test& old, const Test& successor, const Author& author) {
  if (const auto allowed = check_can_merge(db, old, successor); !allowed) return fail(allowed.error());
  pass_on_history(db, old.id, successor.id);
  if (auto logged = pass_on_entry(db, old, successor, author)) return *logged;
  auto decision = decision_to_merge(old, successor);
  log_decision(db, decision, author);
  return decision;
}

Result<Decision> merge_test(const Service& service, const Call& call, TestId id, TestId successor) {
  return write_project<Decision>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Decision> {
    const auto old = existing_test(db, id);
    const auto renamed = existing_test(db, successor);
    if (!old || !renamed) return fail(old ? renamed.error() : old.error());
    return merge_now(db, *old, *renamed, {call.actor, call.now});
  });
}

std::vector<std::pair<Test, TestId>> find_respellings(Transaction& db, const Report& report,
                                                      const storage::IdentifiedTests& tests) {
  std::vector<std::pair<Test, TestId>> respelled;
  if (report.respellings.empty() || !db.project.last_test_of_old_spelling) return respelled;
  auto candidates = tests.first_vouched;
  if (report.respells_into_known && tests.trusted) {
    candidates.resize(report.executions.size());
    std::iota(candidates.begin(), candidates.end(), 0);
  }
  if (candidates.empty()) return respelled;
  std::map<std::pair<std::string, std::string>, TestId> added;
  for (const auto at : candidates)
    added.try_emplace({std::string{report.executions[at].suite}, std::string{report.executions[at].name}},
                      tests.ids[at]);
  const auto present = as_set(tests.ids);
  for (const auto& old : storage::tests_up_to(db, db.project.last_test_of_old_spelling)) {
    for (const auto respell : report.respellings) {
      const auto found = added.find({respell(old.suite), without_addresses(old.name).value_or(old.name)});
      if (found != added.end() && !has_test(present, old.id) && !storage::successor_of(db, old.id))
        respelled.emplace_back(old, found->second);
    }
  }
  return respelled;
}

void follow_respellings(Transaction& db, std::span<const std::pair<Test, TestId>> respelled, const Author& author) {
  for (const auto& [old, id] : respelled) {
    const auto successor = storage::find_test(db, id).value();
    if (!check_can_merge(db, old, successor)) continue;
    pass_on_history(db, old.id, id);
    pass_on_entry(db, old, successor, author);
  }
}

}  // namespace deflake::service
