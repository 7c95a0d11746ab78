#pragma once

#include <array>
#include <map>

#include "model/runs/test.hpp"

namespace deflake {

// What decides the order of a set, what a test draws from its language's random numbers, and the order of the tests.
enum class SeedKind { hash, random, order };
constexpr auto names_of(SeedKind /*unused*/) { return std::to_array<std::string_view>({"hash", "random", "order"}); }

using Seeds = std::map<SeedKind, std::int64_t>;

// What else the machine does meanwhile: it keeps every core busy, or runs copies of the same launch.
enum class Load { none, cores, copies };
constexpr auto names_of(Load /*unused*/) { return std::to_array<std::string_view>({"none", "cores", "copies"}); }

// How one test is run. By default that is alone, in a fresh process, with all else as the command has it.
// They name no program and no variable, so a client may take them from anyone.
struct Conditions {
  bool whole = false;       // With all that the command runs, and as it does.
  std::vector<Test> after;  // These run first, in this order where the runner can be given one.
  bool after_each = false;  // It runs after each of those, and fails if it fails any time.
  Seeds seeds;
  std::string time_zone;
  std::string date;  // Such as "2028-02-29 12:00:00", in local time.
  Load load = Load::none;

  bool is_alone() const { return !whole && after.empty(); }
};

}  // namespace deflake
