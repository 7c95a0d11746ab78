#pragma once

#include "model/runs/failure.hpp"
#include "model/runs/test.hpp"

namespace deflake {

// Why a test is vetted. It is `flaked` if the change left it alone, and `in_edited_file` if its own lines are unknown.
enum class Suspicion { flaked, is_new, edited, in_edited_file };
constexpr auto names_of(Suspicion /*unused*/) {
  return std::to_array<std::string_view>({"flaked", "new", "edited", "in_edited_file"});
}

// What repeating one test showed. Repeats are no results of the run: they bear on no rate, list or release.
struct VettedTest {
  Test test;  // Its folder is from the run's.
  Suspicion why = Suspicion::flaked;
  bool flaked_in_job = false;
  Attempts repeats;  // A failure is among them only if a pass followed it.
  Attempts at_base;  // Likewise.
  std::string message;
  std::string command;  // Shows the failure on another machine.
};

struct Rename {
  Test from;  // With its id.
  Test to;
};

using FormerNames = std::map<TestId, TestId>;  // From each renamed test to the one that it was.

// What a client adds to an upload.
struct Vetting {
  bool at_the_door = false;       // Otherwise it has only renames, and the run answers for no finding.
  std::vector<VettedTest> tests;  // Those that failed, or that have a finding to clear.
  std::vector<Rename> renames;
  std::vector<std::string> warnings;  // What was not vetted.
};

// What history says that a client should look at.
struct Leads {
  bool knows_trunk = false;   // Otherwise it cannot say what has arrived.
  std::vector<Test> arrived;  // The run's tests that its mainline does not have.
  std::vector<Test> gone;     // The mainline's that the run does not have.
  std::vector<Test> flaked;   // The run's that flake on its commit, and did not before.
};

}  // namespace deflake
