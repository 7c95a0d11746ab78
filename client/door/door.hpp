#pragma once

#include "client/door/base.hpp"
#include "client/door/repeats.hpp"
#include "client/session.hpp"
#include "detectors/verdicts/retries.hpp"

namespace deflake::client {

// The client's side of the door, for one job.
class Door {
 public:
  // What it needs of the gate.
  struct Job {
    const Invoker& command;
    Judge& judge;
    const runners::Selection& whole;
    const Invocation& first;
    const Report& results;  // Of `first`.
    Vetting& vetting;       // As it stands, it is among the `files`.
    std::function<std::vector<File>()> files;
    KeptOutputs& outputs;
    double retry_timeout = 0;
  };

  explicit Door(Job job);

  // Before any failure is judged, so that a renamed test has its excuses.
  void follow_renames();
  // Last of all. Without `can_repeat`, the command cannot safely run some of its tests again.
  void vet(double budget, bool can_repeat);

 private:
  void list_tests();
  Result<wire::Answer> ask();
  Test from_root(Test test) const;
  RepeatTerms terms(double budget) const;
  void repeat(std::vector<Candidate>& candidates, const detectors::TestNames& surely_new, double budget);
  void try_alone(std::span<Candidate> candidates, double budget);
  void try_the_base(std::span<Candidate> candidates, const detectors::TestNames& surely_new, double budget);
  void report(std::span<const Candidate> candidates);
  std::string command_for(const Candidate& candidate) const;

  Job job_;
  Run run_;
  Settings settings_;
  Base base_;
  std::vector<Test> tests_;      // Those that ran, with folders from the run's.
  std::vector<double> seconds_;  // For each.
  double overhead_ = 0;
};

}  // namespace deflake::client
