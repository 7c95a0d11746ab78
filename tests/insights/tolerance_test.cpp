#include "insights/tolerance.hpp"

#include <string_view>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::insights::tolerance_test {

PastFailure off_by(const Mismatch& mismatch, const char* platform = "linux", bool flaky = true) {
  return {.failure = {.mismatch = mismatch}, .platform = platform, .flaky = flaky};
}

TEST_CASE("the advice covers the flaky mismatches, or says that no tolerance will") {
  struct Row {
    std::vector<PastFailure> failures;
    Platforms runs_on;
    std::string_view expected;
  };
  const auto small = off_by({0.0021, 0.01});
  const std::string_view covers = "atol=0.003 or rtol=0.01 would have covered every failure seen.";
  for (const auto& row : std::vector<Row>{
           {{PastFailure{}}, {}, "none"},
           {{small, off_by({0.001, 0.001}, "mac")}, {"linux", "mac"}, covers},
           {{small, off_by({9, 9}, "linux", false)}, {"linux"}, covers},
           {{small},
            {"linux", "mac"},
            "atol=0.003 or rtol=0.01 would have covered every failure seen. Only linux needs it, so loosen the test "
            "there alone."},
           {{off_by({0.1, 0.4})}, {}, "atol=0.1 or rtol=0.4 would have covered every failure seen."},
           {{off_by({0.09, 0.5})},
            {},
            "atol=0.09 would have covered every failure seen. Some values are near zero, where no rtol helps: check "
            "that most are far larger than this atol."},
           {{off_by({0.1, 0.5})}, {}, "No tolerance will help: the error is as large as the values themselves."},
           {{small, off_by({.non_finite = true})}, {}, "No tolerance will help: it has given NaN or infinity."}}) {
    const auto found = advise_on_tolerance(row.failures, row.runs_on);
    CHECK((found ? found->advice : "none") == row.expected);
  }
}

}  // namespace deflake::insights::tolerance_test
