#pragma once

#include <random>
#include <string>
#include <vector>

namespace deflake::bench {

// PyTorch-shaped uploads: 90,000 tests with long names, in shards of 10,000, on 10 platforms. 0.03% of results are
// failures with a 4 KB traceback: two in three of them flakes of 500 tests, and the rest some change's own.
class Workload {
 public:
  static constexpr int tests = 90'000;
  static constexpr int shard_size = 10'000;
  static constexpr int shards = tests / shard_size;
  static constexpr int platforms = 10;
  static constexpr int runs_per_commit = shards * platforms;
  static constexpr int flaky_gap = tests / 500;  // Every so many tests, one is flaky.

  struct Result {
    int test = 0;
    int milliseconds = 0;
    bool failed = false;
  };

  struct Run {
    std::string query;
    std::vector<Result> results;
  };

  Workload();

  // The next shard of the next platform of the next commit. Each fourth commit is a pull request's.
  Run next();
  // Trunk runs in which each flaky test flakes twice on its own two platforms, which lists it.
  std::vector<Run> first_runs();
  // One shard of one commit on one platform, again and again, with flakes alone.
  Run rerun(int number);
  // 50 results.
  Run small(int number);
  // Tests that no other run has.
  Run fresh(int number);

  std::string junit(const Run& run) const;
  std::string native(const Run& run) const;
  const std::string& name(int test) const { return names_[test % tests]; }

  bool reshuffles = false;  // Each commit deals the tests out anew.
  int minutes_per_commit = 60;

 private:
  Run shard_of(const std::string& query, int shard, int platform, bool with_breakage);
  std::string query_for(const std::string& commit, int platform, int second, bool on_trunk) const;

  std::mt19937 random_{1};
  std::vector<std::string> names_;
  std::vector<float> milliseconds_;
  std::vector<int> order_;
  int runs_ = 0;
  int seconds_ = 0;
};

}  // namespace deflake::bench
