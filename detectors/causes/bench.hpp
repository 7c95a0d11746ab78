#pragma once

#include "model/causes/abilities.hpp"
#include "model/causes/recipe.hpp"

namespace deflake::detectors {

// What one run of a test under some conditions came to.
struct Trial {
  enum class Result {
    passed,
    failed,   // Or crashed, or hung.
    absent,   // The command ran without fault, and did not run the test.
    spoiled,  // Something else went wrong first.
    stopped,  // The time is up.
  };
  Result result = Result::stopped;
  std::string message;  // The headline of a failure, or what went wrong.
  double seconds = 0;
  bool is_sound = true;         // Every test that was asked for ran, and nothing went wrong outside them.
  std::vector<Worker> workers;  // Only of the whole command.

  bool ran() const { return result == Result::passed || result == Result::failed; }
  bool failed() const { return result == Result::failed; }
};

// Where one test is experimented on. The rules of this folder see nothing else of the world.
struct Bench {
  virtual ~Bench() = default;
  virtual Trial run(const Conditions& conditions) = 0;
  // Says what is tried next.
  virtual void announce(const std::string& what) = 0;
  // From now on, each trial starts without the files that earlier ones have left. Returns whether there were any.
  virtual bool clear_leftovers() = 0;
  // Takes that back, and returns the files.
  virtual void restore_leftovers() = 0;
};

}  // namespace deflake::detectors
