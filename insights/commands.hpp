#pragma once

#include "model/insights/history.hpp"

namespace deflake::insights {

// How the test last failed, as far as that is known.
struct LastFailure {
  std::string producer;
  RunId run;                     // Only of one that can be replayed.
  std::optional<Recipe> recipe;  // Of that, or of another run of the test.
};

// The best that is known to make it fail: a diagnosis's reproducer, or a replay of the run, or else repeats of it
// alone.
TestCommands commands_for(const Test& test, const std::optional<Diagnosis>& diagnosis, const LastFailure& last,
                          double failure_rate);

}  // namespace deflake::insights
