#pragma once

#include "detectors/door/findings.hpp"
#include "service/service.hpp"
#include "storage/door/findings.hpp"

namespace deflake::service {

// Loads what is known of some of a run's tests from outside its change.
class Pasts {
 public:
  Pasts(Transaction& db, const Run& run, const TestSet& tests, const FormerNames& renames);

  // `now` is the error with which it fails on the change.
  bool was_flaky(TestId test, SignatureId now) const;
  // Without what trunk's runs show, which costs more.
  detectors::TestPast excuses_of(const Test& test, SignatureId now) const;
  detectors::TestPast of(const Test& test, SignatureId now);

 private:
  Transaction& db_;
  const Run& run_;
  std::map<TestId, TestId> known_as_;
  std::map<TestId, std::string> waivers_;
  std::optional<storage::TrunkRuns> trunk_;
};

// Those of `tests` that a maintainer has let through on the run's change, each with who did so and why.
std::map<TestId, std::string> waivers_for(Transaction& db, const Run& run, const TestSet& tests);

// The test whose history and entry each of `tests` has: its successor, or the one that it was before the change.
std::map<TestId, TestId> known_as(Transaction& db, const TestSet& tests, const FormerNames& renames);

}  // namespace deflake::service
