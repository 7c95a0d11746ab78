#include "detectors/runs/mismatch.hpp"

#include <cmath>

#include <fmt/core.h>

#include "model/ids.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

// NumPy 2 and PyTorch may print a number inside its type: "np.float64(0.5)".
const std::string number = R"((?:[\w.]+\()?([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|inf(?:inity)?)))\)?)";

std::optional<double> finite(std::string_view text) {
  const auto value = parse_number(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

Mismatch with_absolute(std::string_view text) {
  const auto value = finite(text);
  return {.absolute = value ? std::optional{std::abs(*value)} : std::nullopt, .non_finite = !value};
}

Mismatch between(std::string_view obtained, std::string_view expected) {
  const auto a = finite(obtained);
  const auto b = finite(expected);
  if (!a || !b || !std::isfinite(*a - *b)) return {.non_finite = true};
  const auto relative = std::abs((*a - *b) / *b);
  return {std::abs(*a - *b), std::isfinite(relative) ? std::optional{relative} : std::nullopt};
}

std::optional<double> find_number(const RE2& pattern, std::string_view text) {
  const auto found = groups<1>(pattern, text);
  return found ? finite(found->front()) : std::nullopt;
}

// torch.testing, numpy.testing, and pytest.approx of a collection.
std::optional<Mismatch> in_arrays(std::string_view text) {
  static const RE2 absolute{R"([Aa]bsolute difference(?: among violations)?: )" + number};
  static const RE2 relative{R"([Rr]elative difference(?: among violations)?: )" + number};
  static const RE2 up_to_absolute{R"([Aa]bsolute difference: [^\n]*?up to )" + number};
  static const RE2 up_to_relative{R"([Rr]elative difference: [^\n]*?up to )" + number};
  static const RE2 atol{R"((?:atol=|± ))" + number};
  static const RE2 rtol{"rtol=" + number};
  static const RE2 decimals{R"(almost equal to (\d{1,3}) decimals)"};
  static const RE2 scalars{R"(ACTUAL: )" + number + R"(\s+DESIRED: )" + number};
  static const RE2 misplaced{R"((?:nan|inf) location mismatch)"};
  std::optional<Mismatch> found;
  if (const auto given = groups<1>(absolute, text)) {
    found = with_absolute(given->front());
    found->relative = find_number(relative, text);  // Infinite where zero was expected, which is no NaN.
    found->non_finite |= contains(text, "| nan ");  // A row of pytest's table, which its maximum passes over.
  } else if (finds(misplaced, text)) {
    found = Mismatch{.non_finite = true};
  } else if (const auto pair = groups<2>(scalars, text)) {
    found = between(pair->at(0), pair->at(1));
  } else {
    return std::nullopt;
  }
  found->allowed_absolute = std::max(find_number(up_to_absolute, text), find_number(atol, text));
  found->allowed_relative = std::max(find_number(up_to_relative, text), find_number(rtol, text));
  if (const auto places = find_number(decimals, text)) found->allowed_absolute = 1.5 * std::pow(10, -*places);
  return found;
}

std::optional<Mismatch> in_approx(std::string_view text) {
  static const RE2 after{number + " == " + number + " ± " + number};
  static const RE2 before{number + " ± " + number + " == " + number};
  auto parts = groups<3>(after, text);
  if (const auto turned = parts ? std::nullopt : groups<3>(before, text)) {
    parts = {turned->at(2), turned->at(0), turned->at(1)};
  }
  if (!parts) return std::nullopt;
  auto found = between(parts->at(0), parts->at(1));
  found.allowed_absolute = finite(parts->at(2));
  return found;
}

std::optional<Mismatch> in_expect_near(std::string_view text) {
  static const RE2 near{"The difference between .* is " + number + ", which exceeds .*, where\\s+.* evaluates to " +
                        number + ",\\s+.* evaluates to " + number + ", and\\s+.* evaluates to " + number};
  const auto parts = groups<4>(near, text);
  if (!parts) return std::nullopt;
  auto found = with_absolute(parts->at(0));
  found.relative = between(parts->at(1), parts->at(2)).relative;
  found.allowed_absolute = finite(parts->at(3));
  return found;
}

std::optional<Mismatch> in_unittest(std::string_view text) {
  static const RE2 almost{number + " != " + number + " within " + number + " (places|delta)"};
  const auto parts = groups<4>(almost, text);
  if (!parts) return std::nullopt;
  auto found = between(parts->at(0), parts->at(1));
  found.allowed_absolute = finite(parts->at(2));
  if (found.allowed_absolute && parts->at(3) == "places") {
    found.allowed_absolute = 0.5 * std::pow(10, -std::clamp(*found.allowed_absolute, -300.0, 300.0));
  }
  return found;
}

// Up to one significant digit. Printing and parsing gives 0.003, where arithmetic gives 0.0030000000000000005.
std::optional<double> round_up(std::optional<double> value) {
  if (!value || *value <= 0) return value;
  const auto exponent = static_cast<int>(std::floor(std::log10(*value)));
  for (int digit = 1; digit <= 10; ++digit) {
    const auto rounded = parse_number(fmt::format("{}e{}", digit, exponent));
    if (rounded >= value) return rounded;
  }
  return value;
}

}  // namespace

std::optional<Mismatch> mismatch_in(std::string_view text) {
  // Each of the forms has one of these, and most failures have none.
  static const RE2 hint{"ifference|location mismatch|ACTUAL: |±| within "};
  if (!finds(hint, text)) return std::nullopt;
  for (const auto read : {in_arrays, in_approx, in_expect_near, in_unittest}) {
    if (auto found = read(text)) return found;
  }
  return std::nullopt;
}

std::optional<std::string> out_of_proportion(const std::optional<Mismatch>& now, const std::optional<Mismatch>& worst,
                                             double factor) {
  if (!now) return std::nullopt;
  if (now->non_finite && !(worst && worst->non_finite)) return "it has never given NaN or infinity before";
  if (!worst || !worst->absolute || !now->absolute || *now->absolute < *worst->absolute * factor) return std::nullopt;
  if (*now->absolute == 0) return std::nullopt;
  return fmt::format("it is off by {:.3g}, and was never off by more than {:.3g}", *now->absolute, *worst->absolute);
}

Tolerance tolerance_for(const Mismatch& worst) {
  return {round_up(worst.absolute), round_up(worst.relative), worst.non_finite};
}

}  // namespace deflake::detectors
