#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/decision.hpp"
#include "model/failure.hpp"
#include "model/run.hpp"
#include "model/test.hpp"

namespace deflake {

enum class Cause { disabled, flaky, new_failure };
constexpr auto names_of(Cause /*unused*/) { return std::to_array<std::string_view>({"disabled", "flaky", "new"}); }

struct Judgement {
  Cause cause = Cause::new_failure;
  bool excused = false;
  std::string reason;
};

struct JudgedFailure {
  Test test;
  Failure failure;
  Judgement judgement;
};

// A run as it was answered. Its verdict is `run.ok`, `problems` and `failures`.
struct RunAnswer {
  Run run;
  std::vector<FileTotals> totals;
  std::vector<std::string> problems;
  std::vector<JudgedFailure> failures;
  std::vector<Test> flaky;
  std::vector<Decision> decisions;
  std::vector<std::string> warnings;
  bool repeated = false;  // This delivery was not the first.
};

}  // namespace deflake
