#pragma once

#include "cli/flags.hpp"
#include "client/causes/proving.hpp"

// What the commands that experiment on a test have in common.
namespace deflake::cli {

struct ExperimentOptions {
  client::TypedTest test;
  client::CommandOptions command;
  Budget budget;
  client::Options server;
  Parameters run;
  bool json = false;
};
void add_experiment_flags(Command& command, ExperimentOptions& options, bool needs_test = true);

struct ConditionFlags {
  Words after;
  Words seeds;
  std::string load;
  Conditions plain;  // Those that need no reading.

  bool is_given() const;
  // The tests are guessed from their text, and have no name where that cannot be done.
  Result<Conditions> read(const client::Invoker& command) const;
};
void add_condition_flags(Command& command, ConditionFlags& flags);

// The test as a server knows it. There is none unless one was named, and what goes wrong with it is only a warning.
struct KnownTest {
  Test test;
  client::Knowledge knowledge;
  detectors::Clues clues;
};
KnownTest ask_about_test(const ExperimentOptions& options);

// With the parameters of a run of this command.
Result<std::pair<client::TestCommand, Parameters>> prepare_repeats(const ExperimentOptions& options);

void show_diagnosis(const Test& test, const Diagnosis& diagnosis, const std::string& reproduce);
void show_attempt(const client::ProofAttempt& attempt);

}  // namespace deflake::cli
