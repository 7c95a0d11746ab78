#pragma once

#include "model/runs/test.hpp"
#include "model/verdicts/proofs.hpp"

namespace deflake {

// Whose doing a red verdict is. The last that applies to any of its steps.
enum class Blame { nothing, elsewhere, unknown, change };
constexpr auto names_of(Blame /*unused*/) {
  return std::to_array<std::string_view>({"nothing", "elsewhere", "unknown", "change"});
}

enum class StepKind { finding, failure, problem, waiting };
constexpr auto names_of(StepKind /*unused*/) {
  return std::to_array<std::string_view>({"finding", "failure", "problem", "waiting"});
}

// One thing that blocks, and what to do about it. Empty text is not known, or does not apply.
struct Step {
  StepKind kind = StepKind::failure;
  Blame blame = Blame::unknown;
  std::optional<Test> test;
  std::string job;  // With its platform and variant.
  RunId run;
  std::string log_url;
  std::string reason;
  std::string message;
  std::optional<ProofNote> missing;
  std::string next;
  std::string command;
};

struct Advice {
  Blame blame = Blame::nothing;
  std::string answer;       // To "is it me?"
  std::vector<Step> steps;  // The change's own first.
  std::int64_t left_out = 0;
};

}  // namespace deflake
