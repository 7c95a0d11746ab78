#pragma once

#include "client/causes/test_bench.hpp"

namespace deflake::client {

struct BisectTerms {
  TypedTest typed;
  Test test;                             // Without a name, unless the server knows it.
  Words commits;                         // From the good end to the bad one.
  std::optional<Conditions> conditions;  // Without them it runs alone, or else as a diagnosis finds that it fails.
  std::string build;
  double confidence = 0.99;
  Clock::time_point deadline;
};

struct Bisected {
  Words suspects;  // The likeliest first bad commit, or all of a stretch that could not be told apart. Oldest first.
  double confidence = 0;
  bool is_older = false;                 // It was flaky at the good end already.
  bool is_new_there = false;             // The commit before them lacks the test, or one that it must run after.
  std::map<std::string, Counts> trials;  // By commit.
  Words skipped;
  std::int64_t launches = 0;
};

// An error means that the test was never seen to fail at the bad end.
Result<Bisected> bisect(const TestCommand& command, const Checkout& checkout, const BisectTerms& terms);

}  // namespace deflake::client
