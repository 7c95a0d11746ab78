#pragma once

#include "client/causes/knowledge.hpp"
#include "client/session.hpp"
#include "client/test_command.hpp"

namespace deflake::client {

// One listed test's proof at the commit that is checked out.
struct ProofAttempt {
  Test test;
  FixTrial trial;              // With what other jobs have found at this commit.
  bool did_its_share = false;  // This job has all the passes that were asked of it.
  std::string remark;          // Why it has not, where the counts do not say.
};

// Repeats each test under conditions in which it is known to fail, and records that. These are its reproducer, which
// must still fail at the base where that can run; or else one that is found there now; or else the whole command.
// The session has its list.
Result<std::vector<ProofAttempt>> prove_fixes(const TestCommand& command, Session& session,
                                              const std::vector<Test>& tests, Clock::time_point deadline);

// The same for one test by its reproducer, on code that has no base. Nullopt where that no longer runs as it did.
std::optional<ProofAttempt> try_reproducer(const TestCommand& command, Session& session, const Test& test,
                                           const Knowledge& knowledge, Clock::time_point deadline);

}  // namespace deflake::client
