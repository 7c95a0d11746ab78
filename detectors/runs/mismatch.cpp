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
  Mismatch found{std::abs(*a - *b)};
  if (const auto relative = std::abs((*a - *b) / *b); std::isfinite(relative)) found.relative = found.share = relative;
  return found;
}

std::optional<double> find_number(const RE2& pattern, std::string_view text) {
  const auto found = groups<1>(pattern, text);
  return found ? finite(found->front()) : std::nullopt;
}

// The greatest of each kind, as all three libraries of arrays print them.
std::optional<Mismatch> greatest_in(std::string_view text) {
  static const RE2 absolute{R"([Aa]bsolute difference(?: among violations)?: )" + number};
  static const RE2 relative{R"([Rr]elative difference(?: among violations)?: )" + number};
  const auto given = groups<1>(absolute, text);
  if (!given) return std::nullopt;
  auto found = with_absolute(given->front());
  found.relative = find_number(relative, text);  // Infinite where zero was expected, which is no NaN.
  return found;
}

std::optional<Mismatch> in_torch(std::string_view text) {
  static const RE2 allowed_absolute{R"([Aa]bsolute difference: [^\n]*?up to )" + number};
  static const RE2 allowed_relative{R"([Rr]elative difference: [^\n]*?up to )" + number};
  static const RE2 its_words{R"(Greatest absolute difference|Absolute difference: )"};
  static const RE2 one_number{R"(Absolute difference: |Mismatched elements: 1 / 1 )"};
  auto found = finds(its_words, text) ? greatest_in(text) : std::nullopt;
  if (!found) return std::nullopt;
  found->allowed_absolute = find_number(allowed_absolute, text);
  found->allowed_relative = find_number(allowed_relative, text);
  if (finds(one_number, text)) found->share = found->relative;
  return found;
}

// pytest.approx of a collection, with a row for each number that is off. Its own greatest relative difference is of
// the obtained number, and passes over a NaN.
std::optional<Mismatch> in_approx_table(std::string_view text) {
  static const RE2 heading{R"(comparison failed\. Mismatched elements: (\d+) / (\d+))"};
  static const RE2 row{R"(\| )" + number + R"( *\| )" + number + "(?: ± " + number + ")?"};
  const auto counts = groups<2>(heading, text);
  auto found = counts ? greatest_in(text) : std::nullopt;
  if (!found) return std::nullopt;
  Mismatch of_rows;
  std::int64_t rows = 0;
  double largest = 0;
  for (auto rest = text; !rest.empty();) {
    const auto cells = groups<3>(row, take_line(rest));
    if (!cells) continue;
    ++rows;
    of_rows.widen(between(cells->at(0), cells->at(1)));
    const auto expected = std::abs(finite(cells->at(1)).value_or(0));
    largest = std::max(largest, expected);
    // A row allows the greater of the two tolerances, so neither is more than the least row shows.
    const auto allowed = finite(cells->at(2));
    if (allowed) found->allowed_absolute = std::min(found->allowed_absolute.value_or(*allowed), *allowed);
    if (allowed && *allowed < 0.05 * expected)
      found->allowed_relative = std::min(found->allowed_relative.value_or(1), *allowed / expected);
  }
  found->non_finite |= of_rows.non_finite;
  if (rows == parse_integer(counts->at(0))) {
    found->relative = of_rows.relative;
    found->needs_absolute = of_rows.needs_absolute;
  } else if (found->relative) {
    found->relative = *found->relative < 1 ? std::optional{*found->relative / (1 - *found->relative)} : std::nullopt;
  }
  if (rows == parse_integer(counts->at(1)) && largest > 0 && found->absolute) found->share = *found->absolute / largest;
  return found;
}

// NumPy leaves the zeros out of its greatest relative difference, and cuts a long array short with dots.
void weigh_by_expected(Mismatch& found, std::string_view text) {
  static const RE2 expected{R"((?:DESIRED| y): array\(([^=)]*))"};
  static const RE2 cell{R"((?:^|[\s\[,]))" + number};
  const auto array = groups<1>(expected, text);
  found.needs_absolute = true;
  if (!array || contains(array->front(), "...")) return;
  std::vector<double> sizes;
  re2::StringPiece rest{array->front().data(), array->front().size()};
  for (std::string value; RE2::FindAndConsume(&rest, cell, &value);)
    sizes.push_back(std::abs(finite(value).value_or(0)));
  if (sizes.empty()) return;
  const auto [least, largest] = std::ranges::minmax(sizes);
  found.needs_absolute = least == 0;
  if (largest > 0 && found.absolute) found.share = *found.absolute / largest;
}

std::optional<Mismatch> in_numpy(std::string_view text) {
  static const RE2 atol{"atol=" + number};
  static const RE2 rtol{"rtol=" + number};
  static const RE2 decimals{R"(almost equal to (\d{1,3}) decimals)"};
  static const RE2 scalars{R"(ACTUAL: )" + number + R"([\sE]+DESIRED: )" + number};
  static const RE2 misplaced{R"((?:nan|inf) location mismatch)"};
  auto found = greatest_in(text);
  if (found) {
    weigh_by_expected(*found, text);
  } else if (finds(misplaced, text)) {
    found = Mismatch{.non_finite = true};
  } else if (const auto pair = groups<2>(scalars, text)) {
    found = between(pair->at(0), pair->at(1));
  } else {
    return std::nullopt;
  }
  found->allowed_absolute = find_number(atol, text);
  found->allowed_relative = find_number(rtol, text);
  if (const auto places = find_number(decimals, text)) found->allowed_absolute = 1.5 * std::pow(10, -*places);
  return found;
}

std::optional<Mismatch> in_approx(std::string_view text) {
  static const std::string allowed = R"( ± (?:\?\?\?|)" + number + ")";
  static const RE2 in_lines{"Obtained: " + number + R"([\sE]+Expected: )" + number + "(?:" + allowed + ")?"};
  static const RE2 after{number + " == " + number + allowed};
  static const RE2 before{number + allowed + " == " + number};
  auto parts = contains(text, "comparison failed") ? groups<3>(in_lines, text) : std::nullopt;
  if (!parts) parts = groups<3>(after, text);
  if (const auto turned = parts ? std::nullopt : groups<3>(before, text)) {
    parts = {turned->at(2), turned->at(0), turned->at(1)};
  }
  if (!parts) return std::nullopt;
  auto found = between(parts->at(0), parts->at(1));
  found.allowed_absolute = finite(parts->at(2));
  return found;
}

// These two assertions take their numbers in either order, so a zero may be the expected one on either side.
Mismatch between_either(std::string_view first, std::string_view second) {
  auto found = between(first, second);
  if (finite(first) == 0) found.relative = found.share = std::nullopt;
  return found;
}

std::optional<Mismatch> in_expect_near(std::string_view text) {
  static const RE2 near{"The difference between .* is " + number +
                        ",(?: which exceeds .*,)? where\\s+.* evaluates to " + number + ",\\s+.* evaluates to " +
                        number + "(?:, and|\\.)\\s+.* evaluates to " + number};
  const auto parts = groups<4>(near, text);
  if (!parts) return std::nullopt;
  auto found = between_either(parts->at(1), parts->at(2));
  found.widen(with_absolute(parts->at(0)));
  found.needs_absolute = false;
  found.allowed_absolute = finite(parts->at(3));
  return found;
}

std::optional<Mismatch> in_unittest(std::string_view text) {
  static const RE2 almost{number + " != " + number + " within " + number + " (places|delta)"};
  const auto parts = groups<4>(almost, text);
  if (!parts) return std::nullopt;
  auto found = between_either(parts->at(0), parts->at(1));
  found.allowed_absolute = finite(parts->at(2));
  if (found.allowed_absolute && parts->at(3) == "places") {
    found.allowed_absolute = 0.5 * std::pow(10, -std::clamp(*found.allowed_absolute, -300.0, 300.0));
  }
  return found;
}

// A message rounds its numbers, and an assertion may compute in half precision.
constexpr double margin = 1.125;

// With the margin, up to one digit. Printing and parsing gives 0.003, where arithmetic gives 0.0030000000000000005.
std::optional<double> round_up(std::optional<double> value) {
  if (!value || *value <= 0) return value;
  *value = std::min(*value, 1e300) * margin;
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
  static const RE2 hint{"ifference|location mismatch|ACTUAL: |Obtained: |±| within "};
  if (!finds(hint, text)) return std::nullopt;
  for (const auto& [read, library] :
       {std::pair{&in_torch, Library::torch}, std::pair{&in_approx_table, Library::pytest},
        std::pair{&in_numpy, Library::numpy}, std::pair{&in_approx, Library::pytest},
        std::pair{&in_expect_near, Library::gtest}, std::pair{&in_unittest, Library::unittest}}) {
    if (auto found = read(text)) return found->library = library, found;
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
  return {round_up(worst.absolute), worst.needs_absolute ? std::nullopt : round_up(worst.relative), worst.non_finite};
}

}  // namespace deflake::detectors
