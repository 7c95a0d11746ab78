#include "detectors/runs/mismatch.hpp"

#include <optional>
#include <string>

#include <fmt/core.h>

#include "model/ids.hpp"
#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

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
  CHECK(read("assert [1, 2.5] == approx([1 ± 0.01, 2 ± 0.01])\n  Max absolute difference: 0.5\n"
             "  Max relative difference: 0.2") == "0.5 0.2 0.01 -");
  CHECK(read("1.0 != 1.1 within 7 places (0.10000000000000009 difference)") == "0.1 0.0909 5e-08 -");
  CHECK(read("g.cc:3\nThe difference between got and 1.0 is 0.5, which exceeds 0.1, where\ngot evaluates to 1.5,\n"
             "1.0 evaluates to 1, and\n0.1 evaluates to 0.10000000000000001.") == "0.5 0.5 0.1 -");
  CHECK(read("assert 3 == 4") == "none");
}

TEST_CASE("a tolerance is the next round number") {
  CHECK(tolerance_for({0.00072, 0.003}).atol == 0.0008);
  CHECK(tolerance_for({0.00072, 0.003}).rtol == 0.003);
  CHECK(tolerance_for({9.5}).atol == 10);
}

}  // namespace
}  // namespace deflake::detectors
