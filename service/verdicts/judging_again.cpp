#include "service/verdicts/judging_again.hpp"

#include "service/flakes/flake_search.hpp"
#include "service/flakes/known_failures.hpp"
#include "service/trunk/trunk.hpp"
#include "service/verdicts/judging.hpp"
#include "storage/door/renames.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/flakes/flaky_tests.hpp"
#include "storage/quarantine/patterns.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/trunk/commits.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

// Those of `tests` with anything that could excuse a failure. It costs as much as there are of those.
std::set<TestId> tests_with_a_past(Transaction& db, const Run& run, const TestSet& tests) {
  std::set<TestId> found = storage::tests_matched_by_patterns(db, tests);
  const auto add = [&](const auto& by_test) {
    for (const auto& entry : by_test) found.insert(entry.first);
  };
  add(storage::stamps_of_flakes(db, tests));
  add(storage::quarantines_of_tests(db, tests));
  add(storage::successors_of(db, tests));
  add(storage::renames_of_run(db, run.id));
  for (const auto& streak : storage::streaks_of(db, run.platform, tests)) found.insert(streak.test);
  if (const auto base = run.change.is_mainline() ? std::nullopt : storage::find_commit(db, run.base))
    found.merge(storage::tests_failed_on(db, *base, run.platform, tests));
  return found;
}

// Returns whether any has another cause now.
bool judge_outlines(Transaction& db, const Run& run, const std::vector<JudgedFailure*>& outlines) {
  if (outlines.empty()) return false;
  storage::fill_in_failures(db, outlines);
  std::vector<Failure> failures;
  std::map<TestId, Test> tests;
  for (auto* judged : outlines) {
    tests[judged->test.id] = judged->test;
    restore_particulars(db, failures.emplace_back(std::move(judged->failure)));
  }
  settle_privately(db, run, failures);
  auto judgements = judge_failures(db, run, failures, tests, streaks_of_failed(db, run.platform, failures),
                                   storage::renames_of_run(db, run.id));
  bool changed = false;
  for (std::size_t index = 0; index < outlines.size(); ++index) {
    auto& [test, failure, judgement] = *outlines[index];
    failure = std::move(failures[index]);
    changed |= judgements[index].cause != judgement.cause || judgements[index].excused != judgement.excused;
    judgement = std::move(judgements[index]);
  }
  return changed;
}

}  // namespace

void judge_again(Transaction& db, const Run& run, std::vector<JudgedFailure>& failures, bool all) {
  constexpr std::size_t few = 100;
  all |= failures.size() <= few || db.project.patterns_matched != db.project.patterns_version;
  TestSet tests;
  for (const auto& judged : failures) tests.push_back(judged.test.id);
  const auto with_past = all ? std::set<TestId>{} : tests_with_a_past(db, run, as_set(std::move(tests)));
  std::vector<JudgedFailure*> open;
  std::vector<JudgedFailure*> plain;
  for (auto& judged : failures) {
    const auto& [test, failure, judgement] = judged;
    const bool is_plain = !all && !judgement.excused && failure.flakiness == Flakiness::unsettled &&
                          (failure.reliable || !run.by.trusted) && !with_past.contains(test.id);
    (is_plain ? plain : open).push_back(&judged);
  }
  judge_outlines(db, run, open);
  // What else can change, it does for a whole incident or a whole infrastructure pattern. One stands for each.
  std::set<std::pair<std::optional<IncidentId>, std::string>> kinds;
  open.clear();
  std::ranges::copy_if(plain, std::back_inserter(open), [&](const JudgedFailure* judged) {
    return kinds.emplace(judged->failure.incident, judged->failure.infrastructure).second;
  });
  if (judge_outlines(db, run, open)) judge_outlines(db, run, plain);
}

}  // namespace deflake::service
