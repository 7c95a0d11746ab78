#pragma once

#include <functional>

#include "model/runs/run.hpp"
#include "model/runs/test_set.hpp"

// Which tests a job usually runs, by name.
namespace deflake::detectors {

using TestsByVariant = std::map<std::string, TestSet>;

// Those that ran. A runner that stops may write the rest as skipped, so skipped ones are not among them.
TestsByVariant tests_in(std::span<const RunPart> parts);
TestsByVariant without(const TestsByVariant& tests, const TestsByVariant& others);
TestsByVariant with(const TestsByVariant& tests, const TestsByVariant& others);
TestSet in_any_variant(const TestsByVariant& tests);

// The tests of those earlier runs that show what a run should have had.
struct Baselines {
  // Of the branch that it would merge into, one for each of a few commits: its base if that has one, then the newest.
  std::vector<TestsByVariant> of_target;
  bool has_base = false;
  std::optional<TestsByVariant> own;  // Of its own change, which may have removed and added tests.
  bool own_has_same_base = false;
};

// Among runs that have the newest arrival first, gives trunk's the order of their commits.
void put_in_trunks_order(std::span<EarlierRun> earlier);

// `earlier` are the runs of its job and shard, newest first. One job may upload several suites, so only those that
// share a test with `ran` are taken.
Baselines baselines_of(const Run& run, const TestsByVariant& ran, std::span<const EarlierRun> earlier,
                       std::optional<CommitId> base, const std::function<TestsByVariant(RunId)>& tests_of);

// Makes those of a whole job from its shards'.
void add_shard(Baselines& job, const Baselines& shard);

// Nullopt where the job's history is too short to say.
std::optional<TestsByVariant> usual_tests(const Baselines& baselines);

// Whether the shard, in this run or lately, has had tests that the newest runs of its job's other shards had instead.
bool shards_move_tests(const TestsByVariant& ran, const Baselines& baselines, const TestsByVariant& of_other_shards);

// What is usual for a job's size and number of failures is taken from so many of its runs.
constexpr std::int64_t usual_runs = 20;

// How many tests the shard's `earlier` runs lead us to expect; 0 where none is whole, or this run chose its tests.
std::int64_t usual_size(const Run& run, std::span<const EarlierRun> earlier);

}  // namespace deflake::detectors
