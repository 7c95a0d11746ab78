#pragma once

#include <optional>

#include "model/causes/conditions.hpp"
#include "model/runs/counts.hpp"
#include "util/time.hpp"

namespace deflake {

enum class FlakeCause { broken, polluted, dependent, seed, clock, load, chance, not_reproduced };
constexpr auto names_of(FlakeCause /*unused*/) {
  return std::to_array<std::string_view>(
      {"broken", "polluted", "dependent", "seed", "clock", "load", "chance", "not_reproduced"});
}

// What experiments have shown of why a test fails.
struct Diagnosis {
  std::optional<FlakeCause> cause;  // None where it failed, and they could not show why.
  std::vector<Test> tests;          // Those that pollute it, or that it needs.
  Conditions reproducer;
  Counts reproduced;          // What it did under those.
  Counts control;             // And without the cause.
  std::string message;        // The headline of its failure there.
  bool leaves_files = false;  // Its outcome depends on what earlier launches have left behind.
  bool finished = true;
  std::int64_t launches = 0;
  std::string summary;
  std::vector<std::string> not_tried;  // A sentence for each experiment that was not possible.
  std::string reproduce;               // As a shell command. Empty where it never failed.

  std::string platform;
  std::string commit;

  // The server adds these.
  DecisionId id;
  TimePoint time;
  bool is_its_flake = true;  // The failure is one that the test is known for, if it is known for any.
};

// The passes of a listed test at one commit, under conditions in which it is known to fail.
struct FixTrial {
  TestId test;
  std::string platform;
  std::string commit;  // The change's own.
  std::optional<std::int64_t> pr;
  DecisionId diagnosis;  // Whose reproducer was run. Without one, the whole command was.
  Counts counts;
  std::int64_t passes_needed = 0;

  bool is_proof() const { return counts.failed == 0 && counts.passed >= passes_needed; }
};

// What one job adds to a trial.
struct TrialRequest {
  FixTrial trial;
  std::string branch;
  std::string key;  // The same one counts once.
};

}  // namespace deflake
