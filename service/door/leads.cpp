#include "service/door/leads.hpp"

#include "service/door/pasts.hpp"
#include "service/verdicts/shortfall.hpp"
#include "storage/flakes/flaky_tests.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/runs.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

constexpr std::size_t most_gone = 10'000;
constexpr std::int64_t flaky_tests_offered = 2000;
constexpr std::int64_t runs_searched_for_trunk = 200;
constexpr std::size_t most_flaked = 200;

std::vector<Test> named(Transaction& db, const TestSet& ids, const Assessment& found) {
  std::vector<Test> tests;
  for (auto& [id, test] : storage::find_tests(db, ids, found.tests)) tests.push_back(std::move(test));
  return tests;
}

// A move may take a test to another shard or job, so those whose past matters most are among them wherever they ran.
TestSet tests_gone(Transaction& db, const Assessment& found, const detectors::Baselines& baselines) {
  TestSet usual;
  if (!baselines.of_target.empty()) usual = detectors::in_any_variant(baselines.of_target.front());
  // The whole suite may have moved.
  for (const auto& earlier : storage::earlier_runs(db, found.answer.run, usual.empty() ? detectors::usual_runs : 0)) {
    if (usual.empty() && earlier.change.trunk && earlier.whole)
      usual = detectors::in_any_variant(detectors::tests_in(storage::load_run_parts(db, earlier.id)));
  }
  const auto is_here = [&](TestId test) { return !test || has_test(found.results.tests, test); };
  std::erase_if(usual, is_here);
  auto gone = storage::newest_flaky_tests(db, flaky_tests_offered);
  for (const auto listings = storage::current_listings(db); const auto& listing : *listings)
    gone.push_back(listing.test.id);
  std::erase_if(gone, is_here);
  usual.resize(std::min(usual.size(), most_gone));
  gone.insert(gone.end(), usual.begin(), usual.end());
  return as_set(std::move(gone));
}

// A rerun's pass makes a flake of an earlier run's failure, too.
TestSet tests_newly_flaky(Transaction& db, const Assessment& found) {
  std::map<TestId, SignatureId> errors;
  for (const auto* failures : {&found.results.failures, &found.flakes.revised}) {
    for (const auto& failure : *failures) {
      if (failure.flakiness == Flakiness::flaky && !failure.is_machines_fault() && errors.size() < most_flaked)
        errors.try_emplace(failure.test, failure.signature);
    }
  }
  TestSet tests;
  for (const auto& [test, error] : errors) tests.push_back(test);
  const Pasts pasts{db, found.answer.run, tests, found.renames};
  std::erase_if(tests, [&](TestId test) { return pasts.was_flaky(test, errors.at(test)); });
  return tests;
}

}  // namespace

Leads leads_of(Transaction& db, const Assessment& found) {
  const auto& run = found.answer.run;
  const auto ran = detectors::tests_in(found.results.parts);
  Leads leads{.knows_trunk = storage::has_trunk_tests(db, run.platform)};
  if (!run.change.trunk) leads.flaked = named(db, tests_newly_flaky(db, found), found);
  auto arrived = storage::tests_new_to_trunk(db, run.platform, detectors::in_any_variant(ran));
  if (arrived.empty()) return leads;
  // Another mainline, or a job that only changes run, has tests that trunk never had.
  const auto baselines = load_baselines(db, run, ran);
  const auto is_trunks = [](const EarlierRun& earlier) { return earlier.change.trunk; };
  const bool is_trunks_job = run.change.mainline.empty() &&
                             std::ranges::any_of(storage::earlier_runs(db, run, runs_searched_for_trunk), is_trunks);
  const auto compared = baselines.has_base ? 1 : is_trunks_job ? 0 : baselines.of_target.size();
  for (const auto& tests : std::span{baselines.of_target}.first(compared)) {
    const auto known = detectors::in_any_variant(tests);
    std::erase_if(arrived, [&](TestId test) { return has_test(known, test); });
  }
  leads.arrived = named(db, arrived, found);
  leads.gone = named(db, tests_gone(db, found, baselines), found);
  return leads;
}

}  // namespace deflake::service
