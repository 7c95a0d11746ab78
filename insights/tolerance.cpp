#include "insights/tolerance.hpp"

#include <map>

#include "detectors/runs/mismatch.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_points = 100;
constexpr double small_share = 0.1;
constexpr double small_rtol = 0.02;

// The greatest relative difference does not show this: it is huge wherever a value near zero is off by a hair.
bool is_as_large_as_the_values(const Mismatch& mismatch) { return mismatch.share >= 0.5 && mismatch.absolute >= 0.1; }

// One tolerance is raised, and the other stays for the numbers that it already lets pass.
std::string line_for(const Mismatch& worst, const Tolerance& needed) {
  const bool by_relative = needed.rtol && *needed.rtol <= small_rtol;
  const auto atol = by_relative ? worst.allowed_absolute.value_or(0) : needed.atol.value_or(0);
  const auto rtol = by_relative ? needed.rtol : worst.allowed_relative;
  switch (worst.library) {
    case Library::torch:
      return fmt::format("torch.testing.assert_close(actual, expected, rtol={:g}, atol={:g})", rtol.value_or(0), atol);
    case Library::numpy:
      return fmt::format("np.testing.assert_allclose(actual, expected, rtol={:g}, atol={:g})", rtol.value_or(0), atol);
    case Library::pytest:  // With only `abs`, it would drop its usual `rel`.
      return fmt::format("assert actual == pytest.approx(expected, rel={:.2g}, abs={:g})", rtol.value_or(1e-6), atol);
    case Library::unittest:
      return fmt::format("self.assertAlmostEqual(actual, expected, delta={:g})", needed.atol.value_or(0));
    case Library::gtest:
      return fmt::format("EXPECT_NEAR(actual, expected, {:g});", needed.atol.value_or(0));
    case Library::unknown:
      break;
  }
  return "";
}

// `sized` is whether each message showed how large the numbers are, or that all were off by little.
std::string caution_for(const Mismatch& worst, const Tolerance& needed, bool sized) {
  if (worst.share >= small_share)
    return fmt::format("That is so loose that the test would no longer mean much: it was off by {:.0f}% of its values.",
                       *worst.share * 100);
  if (sized) return "";
  return fmt::format(
      "Some values may be near zero. Unless most are far larger than {:g}, the test would no longer "
      "mean much.",
      needed.atol.value_or(0));
}

std::string advice_for(const NumericAdvice& found, std::int64_t covered, std::int64_t others) {
  const auto where = found.only_platform.empty() ? "" : " on " + found.only_platform;
  if (found.tolerance.non_finite) return fmt::format("No tolerance will help: it has given NaN or infinity{}.", where);
  if (!found.helps)
    return fmt::format("No tolerance will help: the error{} is as large as the values themselves.", where);
  const auto& [atol, rtol, non_finite] = found.tolerance;
  return join_present(
      {fmt::format(
           "An absolute tolerance of {:g}{} would have covered {}.", atol.value_or(0),
           rtol && *rtol < 0.5 ? fmt::format(", or a relative one of {:g},", *rtol) : "",
           others == 0 ? "every failure seen" : fmt::format("{} of its {} failures", covered, covered + others)),
       where.empty() ? "" : fmt::format("Only {} needs it, so loosen the test there alone.", found.only_platform),
       found.caution},
      " ");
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
  std::int64_t covered = 0;
  bool sized = true;
  for (const auto& [platform, its_failures] : by_platform) {
    auto& here = found.platforms.emplace_back(PlatformMismatches{platform});
    Mismatch worst;
    for (const auto* seen : its_failures) {
      const auto& mismatch = *seen->failure.mismatch;
      worst.widen(mismatch);
      here.helps &= !mismatch.non_finite && !is_as_large_as_the_values(mismatch);
      sized &= mismatch.share || mismatch.relative.value_or(1) < small_share;
      if (here.seen.size() < most_points) here.seen.emplace_back(seen->time, mismatch);
    }
    std::ranges::reverse(here.seen);
    here.tolerance = detectors::tolerance_for(worst);
    found.helps &= here.helps;
    worst_of_all.widen(worst);
    covered += std::ssize(its_failures);
  }
  found.tolerance = detectors::tolerance_for(worst_of_all);
  const auto& first = by_platform.begin()->first;
  if (by_platform.size() == 1 && platforms.size() > platforms.count(first)) found.only_platform = first;
  if (found.helps) {
    found.line = line_for(worst_of_all, found.tolerance);
    found.caution = caution_for(worst_of_all, found.tolerance, sized);
  }
  found.advice = advice_for(found, covered, std::ssize(failures) - covered);
  return found;
}

}  // namespace deflake::insights
