#pragma once

#include "model/causes/conditions.hpp"

namespace deflake {

// Which conditions a runner can be given on this machine.
struct Abilities {
  bool sets_order = false;       // Otherwise `after` only chooses the tests, and an order seed may shuffle them.
  bool interleaves = false;      // It can run the test after each of the others.
  bool isolates_suites = false;  // Tests of two suites never share a process.
  std::int64_t shuffles = 0;     // How many order seeds are worth trying.
  std::vector<SeedKind> seeds;   // But for the order's.
  bool runs_whole = true;
  bool runs_copies = false;
  std::vector<std::string> time_zones;
  std::vector<std::string> dates;
  std::string today;  // The control for those.
};

}  // namespace deflake
