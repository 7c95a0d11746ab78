#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace deflake {

// A project's rules. docs/decisions.md explains each.
struct Settings {
  std::vector<std::string> trunk_branches{"main", "master", "trunk"};  // Globs.
  std::int64_t window_days = 14;
  std::int64_t disable_flakes = 2;
  std::int64_t disable_branches = 3;
  std::int64_t incident_tests = 20;
};

}  // namespace deflake
