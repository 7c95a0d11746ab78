#include "detectors/verdicts/usual_tests.hpp"

#include "detectors/statistics.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t commits_compared = 3;
constexpr std::size_t runs_examined = 24;

TestsByVariant in_both(const TestsByVariant& tests, const TestsByVariant& others) {
  return without(tests, without(tests, others));
}

// Picks among a job's earlier runs, and loads few of them.
class BaselinePicker {
 public:
  struct Picked {
    const EarlierRun* run;
    TestsByVariant tests;
  };

  // Two runs of a shard that gets its tests anew each time may share none.
  BaselinePicker(const Run& run, const TestsByVariant& ran, std::span<const EarlierRun> earlier,
                 const std::function<TestsByVariant(RunId)>& tests_of)
      : sharded_{run.shards > 1}, ran_{ran}, earlier_{earlier}, tests_of_{tests_of} {}

  // For each of the newest few commits, the largest whole run: a smaller one may be a rerun of what had failed.
  std::vector<Picked> pick(std::size_t commits, const std::function<bool(const EarlierRun&)>& wanted) const {
    auto picked = pick(commits, wanted, true);
    return picked.empty() && sharded_ ? pick(commits, wanted, false) : picked;
  }

 private:
  std::vector<Picked> pick(std::size_t commits, const std::function<bool(const EarlierRun&)>& wanted,
                           bool shared) const {
    std::vector<Picked> picked;
    std::size_t examined = 0;
    for (const auto& run : earlier_) {
      const auto same = std::ranges::find(picked, run.commit, [](const Picked& one) { return one.run->commit; });
      const bool has_room = same == picked.end() ? picked.size() < commits : run.tests > same->run->tests;
      if (!run.whole || !has_room || !wanted(run)) continue;
      if (++examined > runs_examined) break;
      auto tests = tests_of_(run.id);
      if (tests.empty() || (shared && in_both(tests, ran_).empty())) continue;
      (same == picked.end() ? picked.emplace_back() : *same) = {&run, std::move(tests)};
    }
    return picked;
  }

  bool sharded_;
  const TestsByVariant& ran_;
  std::span<const EarlierRun> earlier_;
  const std::function<TestsByVariant(RunId)>& tests_of_;
};

}  // namespace

TestsByVariant tests_in(std::span<const RunPart> parts) {
  TestsByVariant tests;
  for (const auto& part : parts) {
    if (part.ran.empty()) continue;
    auto& all = tests[part.variant];
    TestSet both;
    std::ranges::set_union(all, part.ran, std::back_inserter(both));
    all = std::move(both);
  }
  return tests;
}

TestsByVariant without(const TestsByVariant& tests, const TestsByVariant& others) {
  static const TestSet none;
  TestsByVariant left;
  for (const auto& [variant, some] : tests) {
    const auto found = others.find(variant);
    TestSet rest;
    std::ranges::set_difference(some, found == others.end() ? none : found->second, std::back_inserter(rest));
    if (!rest.empty()) left[variant] = std::move(rest);
  }
  return left;
}

TestsByVariant with(const TestsByVariant& tests, const TestsByVariant& others) {
  auto all = tests;
  for (const auto& [variant, some] : without(others, tests)) {
    auto& grown = all[variant];
    const auto added = grown.insert(grown.end(), some.begin(), some.end());
    std::inplace_merge(grown.begin(), added, grown.end());
  }
  return all;
}

TestSet in_any_variant(const TestsByVariant& tests) {
  if (tests.size() == 1) return tests.begin()->second;
  TestSet all;
  for (const auto& [variant, some] : tests) all.insert(all.end(), some.begin(), some.end());
  return as_set(std::move(all));
}

void put_in_trunks_order(std::span<EarlierRun> earlier) {
  std::vector<EarlierRun> of_trunk;
  std::ranges::copy_if(earlier, std::back_inserter(of_trunk), [](const EarlierRun& run) { return run.change.trunk; });
  std::ranges::stable_sort(of_trunk, std::greater{}, &EarlierRun::place);
  auto next = of_trunk.begin();
  for (auto& run : earlier) {
    if (run.change.trunk) run = std::move(*next++);
  }
}

Baselines baselines_of(const Run& run, const TestsByVariant& ran, std::span<const EarlierRun> earlier,
                       std::optional<CommitId> base, const std::function<TestsByVariant(RunId)>& tests_of) {
  const BaselinePicker picker{run, ran, earlier, tests_of};
  const auto& change = run.change;
  auto chosen = picker.pick(1, [&](const EarlierRun& one) { return one.commit == base; });
  Baselines baselines{.has_base = !chosen.empty()};
  // A job that only pull requests have goes by theirs.
  const std::array<std::function<bool(const Change&)>, 3> lines{
      [&](const Change& other) { return !change.target.empty() && !other.pr && other.branch == change.target; },
      [](const Change& other) { return other.trunk; }, [](const Change& /*other*/) { return true; }};
  for (const auto& is_on_line : lines) {
    auto newest = picker.pick(commits_compared - chosen.size(),
                              [&](const EarlierRun& one) { return one.commit != base && is_on_line(one.change); });
    std::ranges::move(newest, std::back_inserter(chosen));
    if (!newest.empty()) break;
  }
  for (auto& one : chosen) baselines.of_target.push_back(std::move(one.tests));
  if (change.trunk) return baselines;
  for (auto& own : picker.pick(1, [&](const EarlierRun& one) { return same_change(one.change, change); })) {
    baselines.own = std::move(own.tests);
    baselines.own_has_same_base = own.run->base == run.base;
  }
  return baselines;
}

void add_shard(Baselines& job, const Baselines& shard) {
  auto& runs = job.of_target;
  job.has_base = shard.has_base && (job.has_base || runs.empty());
  runs.resize(std::max(runs.size(), shard.of_target.size()));
  for (std::size_t index = 0; index < shard.of_target.size(); ++index)
    runs[index] = with(runs[index], shard.of_target[index]);
}

std::optional<TestsByVariant> usual_tests(const Baselines& baselines) {
  const auto& runs = baselines.of_target;
  if (runs.size() < 2 && !baselines.has_base) return std::nullopt;
  // Some names differ in every run. Where none comes and goes, a name that was seen only once can be relied on too.
  const bool steady = runs.size() < 2 || without(runs[1], runs[0]).empty() || without(runs[0], runs[1]).empty();
  auto usual = runs.front();
  auto any = usual;
  for (const auto& other : runs) {
    // Without a base, the change may be older than the newest tests.
    if (!steady || !baselines.has_base) usual = in_both(usual, other);
    any = with(any, other);
  }
  if (!baselines.own) return usual;
  usual = in_both(usual, *baselines.own);
  return steady && baselines.own_has_same_base ? with(usual, without(*baselines.own, any)) : usual;
}

bool shards_move_tests(const TestsByVariant& ran, const Baselines& baselines, const TestsByVariant& of_other_shards) {
  if (baselines.of_target.empty()) return false;
  auto had = ran;
  for (const auto& tests : baselines.of_target) had = with(had, tests);
  return !in_both(without(had, baselines.of_target.front()), of_other_shards).empty();
}

std::int64_t usual_size(const Run& run, std::span<const EarlierRun> earlier) {
  std::vector<EarlierRun> whole;
  std::ranges::copy_if(earlier, std::back_inserter(whole), &EarlierRun::whole);
  if (run.chose_its_tests() || whole.empty()) return 0;
  // Low, so that a suite which has shrunk is soon the usual one.
  return quantile<EarlierRun>(whole, &EarlierRun::tests, 0.25);
}

}  // namespace deflake::detectors
