#pragma once

#include "client/test_command.hpp"
#include "model/projects/settings.hpp"

namespace deflake::client {

// Why a test's repeats came to an end before they had an answer, unless that was for lack of time.
enum class Hindrance { none, not_selected, keeps_failing };

// A test on its way through the door.
struct Candidate {
  VettedTest vetted;
  double seconds = 0;                // That it took in the job.
  std::int64_t passes_to_clear = 0;  // Of a finding.
  Hindrance hindrance = Hindrance::none;
  bool needs_neighbours = false;  // Repeating it by itself does not show how it fails.
};

struct RepeatTerms {
  const Parameters& run;
  const Settings& settings;
  std::span<const Test> all_tests;  // The job's.
  const runners::Selection* first = nullptr;
  double overhead = 0;  // The seconds that a launch is thought to take besides its tests, until one has shown that.
  double budget = 0;
  std::function<bool(const Candidate&)> needs_more;
  std::function<double(const runners::Selection&)> time_limit;  // After which a launch counts as hung.
};

// Repeats tests, each time in a fresh process and many to a launch, until none needs more or the budget is spent.
// A failure that is yet to be understood may take half as much again. Returns the seconds that it took.
double repeat_candidates(const Invoker& command, std::span<Candidate> candidates, const RepeatTerms& terms);

}  // namespace deflake::client
