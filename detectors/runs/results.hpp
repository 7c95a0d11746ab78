#pragma once

#include "detectors/runs/failure_texts.hpp"
#include "model/projects/settings.hpp"
#include "model/runs/test_set.hpp"

namespace deflake::detectors {

// A run's executions, arranged by test.
struct Results {
  std::vector<RunPart> parts;                   // By variant.
  std::vector<Failure> failures;                // By test, then variant.
  std::vector<const Execution*> last_failures;  // For each of `failures`, its last failed attempt.
  std::map<SignatureId, Signature> signatures;
  TestSet tests;  // Skipped ones too.
  std::int64_t tests_run = 0;

  std::span<const Failure> failures_of(TestId test) const;
  const Failure* failure_of(TestId test, const std::string& variant) const;
  // Its executions in a variant, as if it had not failed.
  Attempts passes_in(TestId test, const std::string& variant) const;
};

struct Trust {
  bool failures = true;
  bool passes = true;
};

// `ids` has the test of each execution.
Results arrange(const Run& run, std::span<const Execution> executions, std::span<const TestId> ids,
                const FailureTexts& texts, Trust trust, const Settings& settings);

}  // namespace deflake::detectors
