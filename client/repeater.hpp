#pragma once

#include "client/session.hpp"
#include "client/supplement.hpp"
#include "client/test_command.hpp"
#include "detectors/quarantine/repeats.hpp"

namespace deflake::client {

// Repeats listed tests in rounds until each has its passes, or the time is up.
class Repeater {
 public:
  // Unless `alone`, each round is the whole command.
  Repeater(const TestCommand& command, Session& session, std::vector<detectors::PassGoal> goals, bool alone)
      : command_{command}, session_{session}, goals_{std::move(goals)}, alone_{alone} {}

  Result<void> repeat(double minutes);
  const std::vector<detectors::PassGoal>& goals() const { return goals_; }

  // As one run. Where nothing ran there is none, and the answer is empty.
  Result<wire::Answer> upload();

 private:
  std::int64_t left() const;
  Result<bool> round(std::int64_t repeats, Clock::time_point deadline);

  const TestCommand& command_;
  Session& session_;
  std::vector<detectors::PassGoal> goals_;
  bool alone_;
  Supplement results_;
};

}  // namespace deflake::client
