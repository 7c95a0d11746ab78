#pragma once

#include "client/causes/knowledge.hpp"
#include "client/causes/test_bench.hpp"

namespace deflake::client {

struct Circumstances {
  const TestCommand& command;  // As the user gave it, wherever the bench runs it.
  detectors::Clues clues;
  std::vector<TimePoint> failed_at;
  bool runs_whole = true;
};

// Experiments on the bench's test, and puts the finding into words. Its command is for anyone: it starts at the
// repository's root, and has no secret.
Diagnosis diagnose_test(TestBench& bench, const Circumstances& circumstances);

// For this machine, from the working folder. Empty where the test never failed.
std::string reproduce_here(const Test& test, const Diagnosis& diagnosis, const TestCommand& command);

}  // namespace deflake::client
