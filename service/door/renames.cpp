#include "service/door/renames.hpp"

#include "service/door/naming.hpp"
#include "service/runs/merging.hpp"
#include "storage/door/renames.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/branches.hpp"
#include "storage/trunk/commits.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

// What the test was, by the last word of the change that renamed it.
std::optional<TestId> name_before_change(Transaction& db, const Run& run, TestId test) {
  const auto rename = storage::newest_rename(db, test);
  if (!rename || rename->second == test) return std::nullopt;
  const auto claimed_by = storage::find_run(db, rename->first).value();
  const auto newest = storage::newest_commit_of(db, claimed_by.change);
  const auto later = newest && newest != claimed_by.commit_id
                         ? storage::runs_of_commit(db, storage::sha_of(db, *newest))
                         : std::vector<Run>{};
  if (!later.empty() && later.front().push() != claimed_by.push()) return std::nullopt;
  // The old name may be missing only because another shard has it, so then this must be that very change.
  const bool is_that_change =
      is_among(claimed_by.push(), {run.commit, run.head}) || (run.merged_pr && run.merged_pr == claimed_by.change.pr);
  return is_that_change || (run.shards < 2 && !run.chose_its_tests()) ? std::optional{rename->second} : std::nullopt;
}

bool was_undone(Transaction& db, TestId was, TestId test) {
  return std::ranges::any_of(
      storage::list_decisions(db, {.newest_first = true, .action = Action::unmerge, .test = was}, {}),
      [&](const Decision& decision) { return evidence_in<std::int64_t>(decision, "merged_into") == test.value; });
}

}  // namespace

FormerNames claimed_renames(Transaction& db, const Report& report, const storage::IdentifiedTests& tests) {
  if (report.vetting.renames.empty()) return {};
  const TestsByName tests_of_run{report, tests, true};
  const auto present = as_set(tests.ids);
  TestSet former;
  for (const auto& rename : report.vetting.renames) former.push_back(rename.from.id);
  auto known = storage::find_tests(db, as_set(std::move(former)));
  FormerNames renames;
  for (const auto& [from, to] : report.vetting.renames) {
    const auto test = tests_of_run.find(to);
    if (test && !has_test(present, from.id) && known.erase(from.id) > 0) renames[test] = from.id;
  }
  return renames;
}

void add_reused_names(Transaction& db, const Run& run, const detectors::Results& results, FormerNames& renames) {
  const auto successors = storage::successors_of(db, tests_that_failed(results.failures));
  if (successors.empty()) return;
  TestSet renamed;
  for (const auto& [test, successor] : successors) renamed.push_back(successor);
  renamed = as_set(std::move(renamed));
  // The successor may be another job's or shard's.
  auto present = intersect(renamed, results.tests);
  std::set<std::string> variants;
  for (const auto& failure : results.failures) variants.insert(failure.variant);
  for (const auto& sha : {run.commit, run.base, run.parents.empty() ? "" : run.parents.front()}) {
    const auto commit = sha.empty() ? std::nullopt : storage::find_commit(db, sha);
    for (const auto& variant : commit ? variants : std::set<std::string>{})
      std::ranges::copy(storage::tests_run_in(db, {*commit, run.platform, variant}, renamed),
                        std::back_inserter(present));
  }
  present = as_set(std::move(present));
  for (const auto& [test, successor] : successors) {
    if (has_test(present, successor)) renames[test] = test;
  }
}

FormerNames renames_reaching_trunk(Transaction& db, const Run& run, const storage::IdentifiedTests& tests,
                                   FormerNames claims) {
  const auto awaited = storage::tests_new_to_trunk(db, run.platform, storage::renamed_in_changes(db));
  const auto is_awaited = [&](TestId test) { return has_test(awaited, test); };
  if (!awaited.empty() && std::ranges::any_of(tests.ids, is_awaited)) {
    const auto present = as_set(tests.ids);
    for (const auto test : intersect(awaited, present)) {
      const auto was = name_before_change(db, run, test);
      if (was && !has_test(present, *was)) claims.try_emplace(test, *was);
    }
  }
  std::erase_if(claims, [&](const auto& rename) {
    return storage::successor_of(db, rename.second) || was_undone(db, rename.second, rename.first);
  });
  return claims;
}

void follow_renames(Transaction& db, const FormerNames& renames, const Author& author) {
  TestSet arrived;
  for (const auto& [test, was] : renames) {
    // A merge that a person would be refused is not made.
    if (const auto old = storage::find_test(db, was)) merge_now(db, *old, storage::find_test(db, test).value(), author);
    arrived.push_back(test);
  }
  storage::delete_renames(db, arrived);
}

}  // namespace deflake::service
