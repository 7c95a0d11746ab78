#include "insights/tolerance.hpp"

#include <map>

#include "detectors/runs/mismatch.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_points = 100;
constexpr double as_large = 0.5;

// The greatest relative difference alone shows little: it is huge wherever a value near zero is off by a hair.
bool is_as_large_as_the_values(const Mismatch& mismatch) {
  return mismatch.relative >= as_large && mismatch.absolute.value_or(1) >= 0.1;
}

std::string options_for(const Tolerance& tolerance) {
  const auto atol = tolerance.atol ? fmt::format("atol={:g}", *tolerance.atol) : "";
  const auto rtol = tolerance.rtol && *tolerance.rtol < as_large ? fmt::format("rtol={:g}", *tolerance.rtol) : "";
  return join_present({atol, rtol}, " or ");
}

std::string advice_for(const NumericAdvice& found) {
  const auto where = found.only_platform.empty() ? "" : " on " + found.only_platform;
  if (found.tolerance.non_finite) return fmt::format("No tolerance will help: it has given NaN or infinity{}.", where);
  if (!found.helps)
    return fmt::format("No tolerance will help: the error{} is as large as the values themselves.", where);
  auto advice = options_for(found.tolerance) + " would have covered every failure seen.";
  if (!where.empty()) advice += fmt::format(" Only {} needs it, so loosen the test there alone.", found.only_platform);
  if (found.tolerance.rtol >= as_large)
    advice += " Some values are near zero, where no rtol helps: check that most are far larger than this atol.";
  return advice;
}

}  // namespace

std::optional<NumericAdvice> advise_on_tolerance(std::span<const PastFailure> failures, const Platforms& platforms) {
  // What fails on one branch alone may be that branch's regression, which no tolerance should cover.
  const auto is_telling = [](const PastFailure& seen) {
    return seen.failure.mismatch && (seen.flaky || seen.change.trunk);
  };
  const bool choosy = std::ranges::any_of(failures, is_telling);
  std::map<std::string, std::vector<const PastFailure*>> by_platform;
  for (const auto& seen : failures) {
    if (choosy ? is_telling(seen) : seen.failure.mismatch.has_value()) by_platform[seen.platform].push_back(&seen);
  }
  if (by_platform.empty()) return std::nullopt;

  NumericAdvice found;
  Mismatch worst_of_all;
  for (const auto& [platform, its_failures] : by_platform) {
    auto& here = found.platforms.emplace_back(PlatformMismatches{platform});
    Mismatch worst;
    for (const auto* seen : its_failures) {
      const auto& mismatch = *seen->failure.mismatch;
      worst.widen(mismatch);
      here.helps &= !mismatch.non_finite && !is_as_large_as_the_values(mismatch);
      if (here.seen.size() < most_points) here.seen.emplace_back(seen->time, mismatch);
    }
    std::ranges::reverse(here.seen);
    here.tolerance = detectors::tolerance_for(worst);
    found.helps &= here.helps;
    worst_of_all.widen(worst);
  }
  found.tolerance = detectors::tolerance_for(worst_of_all);
  const auto& first = by_platform.begin()->first;
  if (by_platform.size() == 1 && platforms.size() > platforms.count(first)) found.only_platform = first;
  found.advice = advice_for(found);
  return found;
}

}  // namespace deflake::insights
