#pragma once

#include "model/flakes/past_failure.hpp"
#include "service/service.hpp"

namespace deflake::service {

// What reliable runs have seen of some failed tests, on any commit of one platform. Each question is put to the
// database once, for all of them.
class Scopes {
 public:
  Scopes(Transaction& db, std::string platform) : db_{db}, platform_{std::move(platform)} {}

  // In the order of their tests, and before any question. Only these may be asked about.
  void add(const Failure& failure);

  bool ran(CommitId commit, const Failure& failure);
  const std::vector<PastFailure>& failures(CommitId commit, const Failure& failure);
  // The newest ones, failures included. Only for a failure that is flaky, or of a test that failed there.
  std::vector<TestResult> results(CommitId commit, const Failure& failure);

 private:
  struct Tests {
    TestSet all;
    TestSet flaky;
  };

  struct Seen {
    std::optional<TestSet> ran;
    std::optional<std::map<TestId, std::vector<PastFailure>>> failures;
    std::optional<std::map<TestId, std::vector<TestResult>>> executions;
  };

  Transaction& db_;
  std::string platform_;
  std::map<std::string, Tests> tests_;  // By variant.
  std::map<std::pair<CommitId, std::string>, Seen> seen_;
};

}  // namespace deflake::service
