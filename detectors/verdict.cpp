#include "detectors/verdict.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace deflake::detectors {

Judgement judge(const Case& facts) {
  if (facts.listed_by_hand) return {Cause::disabled, true, facts.listed_by_hand->reason};
  if (facts.failure.standing == Standing::flaky) {
    return {Cause::flaky, true, fmt::format("It also passed on this commit on {}", facts.run.platform)};
  }
  return {Cause::new_failure, false, fmt::format("It has not passed on this commit on {}", facts.run.platform)};
}

bool is_ok(const std::vector<std::string>& problems, const std::vector<JudgedFailure>& failures) {
  return problems.empty() && std::ranges::all_of(failures, [](const auto& judged) { return judged.judgement.excused; });
}

}  // namespace deflake::detectors
