#include "detectors/runs/mismatch.hpp"

#include <optional>
#include <string>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::mismatch_test {
namespace {

using namespace detectors;

// "absolute relative allowed_absolute allowed_relative", and "!" if it is not finite.
std::string read(const std::string& text) {
  const auto found = mismatch_in(text);
  if (!found) return "none";
  const auto shown = [](std::optional<double> value) { return value ? fmt::format("{:.3g}", *value) : "-"; };
  return fmt::format("{} {} {} {}{}", shown(found->absolute), shown(found->relative), shown(found->allowed_absolute),
                     shown(found->allowed_relative), found->non_finite ? " !" : "");
}

// The messages were printed by torch 1.13, NumPy 1.24 and 2.5, pytest 7.2 and 9.1, Python 3.11 and GoogleTest 1.12.
TEST_CASE("mismatches of torch.testing") {
  CHECK(read("Tensor-likes are not close!\n\nMismatched elements: 1 / 2 (50.0%)\nGreatest absolute difference: "
             "0.0006999969482421875 at index (0, 1) (up to 1e-05 allowed)\nGreatest relative difference: "
             "0.00034999847412109375 at index (0, 1) (up to 1.3e-06 allowed)") == "0.0007 0.00035 1e-05 1.3e-06");
  CHECK(read("Greatest absolute difference: nan at index (1,) (up to 1e-05 allowed)") == "- - 1e-05 - !");
  CHECK(read("Scalars are not close!\n\nAbsolute difference: 0.5 (up to 1e-07 allowed)\nRelative difference: inf "
             "(up to 1e-06 allowed)") == "0.5 - 1e-07 1e-06");
}

TEST_CASE("mismatches of numpy.testing") {
  const std::string head = "\nNot equal to tolerance rtol=1e-05, atol=0.0001\n\n";
  CHECK(read(head + "Max absolute difference: 0.003\nMax relative difference: 0.0015\n x: array([1.   , 2.003])") ==
        "0.003 0.0015 0.0001 1e-05");
  CHECK(read(head + "Max absolute difference among violations: 3.e-05\nMax relative difference among violations: 2.") ==
        "3e-05 2 0.0001 1e-05");
  CHECK(read(head + "x and y +inf location mismatch:") == "- - 0.0001 1e-05 !");
  CHECK(read("\nArrays are not almost equal to 7 decimals\n ACTUAL: 2.003\n DESIRED: 2") == "0.003 0.0015 1.5e-07 -");
}

TEST_CASE("mismatches of pytest.approx, unittest and EXPECT_NEAR") {
  CHECK(read("assert 0.31 == 0.3 ± 3.0e-07\n  comparison failed") == "0.01 0.0333 3e-07 -");
  CHECK(read("assert 0.3 ± 1.0e-03 == nan") == "- - 0.001 - !");
  CHECK(read("assert 0.7 == nan ± ???") == "- - - - !");
  CHECK(read("assert 0.7 == inf\n  comparison failed\n  Obtained: 0.7\n  Expected: inf") == "- - - - !");
  CHECK(read("1.0 != 1.1 within 7 places (0.10000000000000009 difference)") == "0.1 0.0909 5e-08 -");
  CHECK(read("g.cc:3\nThe difference between got and 1.0 is 0.5, which exceeds 0.1, where\ngot evaluates to 1.5,\n"
             "1.0 evaluates to 1, and\n0.1 evaluates to 0.10000000000000001.") == "0.5 0.5 0.1 -");
  CHECK(read("assert 3 == 4") == "none");
}

std::string table(int mismatched, const std::string& row) {
  return fmt::format(
      "comparison failed. Mismatched elements: {} / 9:\n  Max absolute difference: 0.3\n"
      "  Max relative difference: 0.4285714\n  Index | Obtained | Expected\n  {}",
      mismatched, row);
}

TEST_CASE("mismatches at the edges of those forms") {
  check_rows({
      {"a number inside its type", read("assert np.float64(1.5) == 1 ± 0.1"), "0.5 0.5 0.1 -"},
      {"the approximation on the left", read("assert 1 ± 0.1 == 1.5"), "0.5 0.5 0.1 -"},
      {"nothing is relative to zero", read("assert 0.5 == 0 ± 0.1"), "0.5 - 0.1 -"},
      {"an infinity", read("assert -inf == 1 ± 0.1"), "- - 0.1 - !"},
      {"pytest's table is relative to the expected", read(table(1, "0 | 0.7 | 1.0 ± 1.0e-06")), "0.3 0.3 1e-06 1e-06"},
      {"and bounded where it is cut short", read(table(9, "0 | 0.7 | 1.0 ± 1.0e-06")), "0.3 0.75 1e-06 1e-06"},
      {"an expected NaN in it", read(table(1, "0 | 0.7 | nan ± ???")), "0.3 - - - !"},
      {"unittest's delta", read("1.5 != 1 within 0.25 delta (0.5 difference)"), "0.5 0.5 0.25 -"},
      {"the words without the numbers", read("no difference within 3 seconds"), "none"},
  });
}

std::string unlike(const std::optional<Mismatch>& found, const std::optional<Mismatch>& worst) {
  return out_of_proportion(found, worst, 100).value_or("no");
}

TEST_CASE("a mismatch is out of proportion as the first NaN, or at 100 times the worst") {
  const Mismatch nan{.non_finite = true};
  const std::string first_nan = "it has never given NaN or infinity before";
  check_rows({
      {"99 times", unlike(Mismatch{49.5}, Mismatch{0.5}), "no"},
      {"100 times", unlike(Mismatch{50}, Mismatch{0.5}), "it is off by 50, and was never off by more than 0.5"},
      {"only the absolute difference counts", unlike(Mismatch{0.5, 50}, Mismatch{0.5, 0.5}), "no"},
      {"no difference, as before", unlike(Mismatch{0}, Mismatch{0}), "no"},
      {"this failure is no mismatch", unlike(std::nullopt, Mismatch{0.5}), "no"},
      {"none before it was", unlike(Mismatch{50}, std::nullopt), "no"},
      {"none before it was finite", unlike(Mismatch{50}, nan), "no"},
      {"a NaN after numbers", unlike(nan, Mismatch{0.5}), first_nan},
      {"a NaN after other errors", unlike(nan, std::nullopt), first_nan},
      {"a NaN after a NaN", unlike(nan, nan), "no"},
  });
}

TEST_CASE("a tolerance is the next round number beyond a margin") {
  const auto atol = [](double absolute) { return tolerance_for({absolute}).atol.value(); };
  check_rows<double>({
      {"it is rounded up to one digit", atol(0.00062), 0.0007},
      {"a round one, which the message may have rounded down", tolerance_for({1, 0.003}).rtol.value(), 0.004},
      {"nine becomes twenty", atol(9), 20},
      {"zero stays", atol(0), 0},
  });
  Mismatch worst{0.1, 0.01};
  worst.widen({.absolute = 0.1});
  CHECK_FALSE(tolerance_for(worst).rtol);
  const auto for_nan = tolerance_for({.non_finite = true});
  CHECK((for_nan.non_finite && !for_nan.atol && !for_nan.rtol));
}

}  // namespace
}  // namespace deflake::tables::mismatch_test
