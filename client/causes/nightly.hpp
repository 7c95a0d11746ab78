#pragma once

#include "client/causes/proving.hpp"

namespace deflake::client {

// The nightly job's experiments on listed tests. It asks the server about each once. The session has its list.
class Nightly {
 public:
  Nightly(const TestCommand& command, Session& session) : command_{command}, session_{session} {}

  // Those that the rules listed and that have no diagnosis on this platform, the newest first. Each is uploaded, and
  // told to `found`. Returns whether there was any.
  bool diagnose_new(Clock::time_point deadline, const std::function<void(const Test&, const Diagnosis&)>& found);

  // Whether its diagnosis made it fail at this very commit.
  bool was_reproduced_here(const Test& test);
  // Nullopt where it has no reproducer that can show a fix without a control.
  std::optional<ProofAttempt> retry_reproducer(const Test& test, Clock::time_point deadline);

 private:
  Knowledge* knowledge_of(const Test& test);

  const TestCommand& command_;
  Session& session_;
  std::map<TestId, Result<Knowledge>> known_;
};

}  // namespace deflake::client
