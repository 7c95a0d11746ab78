#include "service/verdicts/shortfall.hpp"

#include "detectors/verdicts/usual_tests.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {
namespace {

using detectors::Shortfall;
using detectors::TestsByVariant;

constexpr std::int64_t runs_searched_for_baselines = 200;
constexpr std::int64_t most_shards_compared = 200;

TestsByVariant stored_tests_of(Transaction& db, RunId run) {
  return detectors::tests_in(storage::load_run_parts(db, run));
}

// Goes by what each of the job's other shards had on the last commit before this one that it ran whole.
bool trades_tests(Transaction& db, const Run& run, const TestsByVariant& ran, const detectors::Baselines& baselines) {
  auto other = run;
  for (other.shard = 0; other.shard <= std::min(run.shards, most_shards_compared); ++other.shard) {
    if (other.shard == run.shard) continue;
    const auto earlier = storage::earlier_runs(db, other, detectors::usual_runs);
    const auto last =
        std::ranges::find_if(earlier, [&](const EarlierRun& one) { return one.whole && one.commit != run.commit_id; });
    if (last != earlier.end() && detectors::shards_move_tests(ran, baselines, stored_tests_of(db, last->id)))
      return true;
  }
  return false;
}

// A job is not short of the listed tests that it skips, nor of those that it `ran` under a later name.
Shortfall name_missing_tests(Transaction& db, const Run& run, TestSet missing, const TestsByVariant& ran,
                             const detectors::FailedParents& parents) {
  if (!parents.empty()) {
    const auto tests = storage::find_tests(db, missing);
    std::erase_if(missing, [&](TestId id) { return parents.has(tests.at(id).suite, tests.at(id).name); });
  }
  if (const auto successors = missing.empty() ? std::map<TestId, TestId>{} : storage::all_successors(db);
      !successors.empty()) {
    const auto present = detectors::in_any_variant(ran);
    std::erase_if(missing, [&](TestId id) { return successors.contains(id) && has_test(present, successors.at(id)); });
  }
  if (run.list_mode == ListMode::skip && !missing.empty()) {
    const auto tests = storage::find_tests(db, missing);
    const auto entries = storage::quarantines_of_tests(db, missing);
    const auto patterns = storage::current_patterns(db);
    const auto covers = [&](const Listing& listing) { return listing.covers(run.platform); };
    std::erase_if(missing, [&](TestId id) {
      return (entries.contains(id) && covers(entries.at(id).listing)) ||
             std::ranges::any_of(patterns->of(tests.at(id)), covers);
    });
  }
  Shortfall shortfall{Shortfall::History::known, std::ssize(missing)};
  missing.resize(std::min(missing.size(), detectors::examples_of_missing_tests));
  for (auto& [id, test] : storage::find_tests(db, missing)) shortfall.examples.push_back(std::move(test));
  return shortfall;
}

}  // namespace

detectors::Baselines load_baselines(Transaction& db, const Run& run, const TestsByVariant& ran) {
  auto earlier = storage::earlier_runs(db, run, runs_searched_for_baselines);
  const auto base = storage::find_commit(db, run.base);
  if (base && std::ranges::count(earlier, *base, &EarlierRun::commit) == 0)
    std::ranges::move(storage::earlier_runs_on(db, run, *base), std::back_inserter(earlier));
  detectors::put_in_trunks_order(earlier);
  return detectors::baselines_of(run, ran, earlier, base, [&](RunId id) { return stored_tests_of(db, id); });
}

Shortfall shortfall_of(Transaction& db, const RunAnswer& answer, std::span<const RunPart> parts,
                       std::span<const EarlierRun> earlier) {
  const auto& run = answer.run;
  const auto check = detectors::check_needed(run, answer.failures);
  const auto last = std::ranges::find_if(earlier, &EarlierRun::whole);
  if (check == detectors::Check::none) return {};
  const auto without_history = [&] {
    const bool is_divided_anew = check == detectors::Check::all && run.shards > 1 && !answer.failures.empty() &&
                                 storage::earlier_number_of_shards(db, run);
    return is_divided_anew ? Shortfall{.history = Shortfall::History::known, .shards_move_tests = true} : Shortfall{};
  };
  if (earlier.empty()) return without_history();
  // Most runs have just the tests of the one before.
  const auto ran = detectors::tests_in(parts);
  if (answer.failures.empty() && last != earlier.end() &&
      detectors::without(stored_tests_of(db, last->id), ran).empty())
    return {Shortfall::History::known};

  const auto baselines = load_baselines(db, run, ran);
  const auto usual = detectors::usual_tests(baselines);
  if (!usual) return without_history();
  // Where shards move tests about, few are usual in any one of them.
  const bool moving = run.shards > 1 && !detectors::without(baselines.of_target.front(), ran).empty() &&
                      trades_tests(db, run, ran, baselines);
  auto missing = detectors::in_any_variant(detectors::without(moving ? baselines.of_target.front() : *usual, ran));
  if (check == detectors::Check::failed) {
    std::erase_if(missing, [&](TestId id) {
      return !std::ranges::binary_search(answer.failures, id, {},
                                         [](const JudgedFailure& judged) { return judged.test.id; });
    });
  }
  if (check == detectors::Check::skipped) {
    std::erase_if(missing, [&](TestId id) {
      return std::ranges::none_of(parts, [&](const RunPart& part) { return has_test(part.skipped, id); });
    });
  }
  detectors::FailedParents parents;
  parents.add(answer.failures);
  auto shortfall = name_missing_tests(db, run, std::move(missing), ran, parents);
  shortfall.shards_move_tests = moving;
  return shortfall;
}

Shortfall shortfall_of_shards(Transaction& db, const std::vector<RunId>& runs) {
  TestsByVariant ran;
  detectors::Baselines together;
  std::set<std::int64_t> shards;
  detectors::FailedParents parents;
  Run run;
  for (const auto id : runs) {
    run = storage::find_run(db, id).value();
    ran = detectors::with(ran, stored_tests_of(db, id));
    if (run.failed_tests > 0) parents.add(storage::judged_failures(db, id));
    if (run.chose_its_tests() || !shards.insert(run.shard).second) continue;
    detectors::add_shard(together, load_baselines(db, run, {}));
  }
  auto usual = detectors::usual_tests(together);
  if (const auto before = usual ? std::nullopt : storage::earlier_number_of_shards(db, run)) {
    together = {};
    run.shards = *before;
    for (run.shard = 0; run.shard <= std::min(run.shards, most_shards_compared); ++run.shard) {
      const auto shard = load_baselines(db, run, {});
      if (!shard.of_target.empty()) detectors::add_shard(together, shard);
    }
    usual = detectors::usual_tests(together);
  }
  return usual ? name_missing_tests(db, run, detectors::in_any_variant(detectors::without(*usual, ran)), ran, parents)
               : Shortfall{};
}

std::int64_t usual_size_of(Transaction& db, const Run& job) {
  return detectors::usual_size(job, storage::earlier_runs(db, job, detectors::usual_runs));
}

}  // namespace deflake::service
