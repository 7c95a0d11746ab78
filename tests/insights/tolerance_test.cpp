#include "insights/tolerance.hpp"

#include <string>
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
    std::string expected;
  };
  const auto small = off_by({0.0021, 0.005});
  const std::string covers = "An absolute tolerance of 0.003, or a relative one of 0.006, would have covered ";
  for (const auto& row : std::vector<Row>{
           {{PastFailure{}}, {}, "none"},
           {{small, off_by({0.001, 0.001}, "mac")}, {"linux", "mac"}, covers + "every failure seen."},
           {{small, off_by({9, 9}, "linux", false), PastFailure{}}, {"linux"}, covers + "1 of its 3 failures."},
           {{small},
            {"linux", "mac"},
            covers + "every failure seen. Only linux needs it, so loosen the test there alone."},
           {{off_by({.absolute = 0.1, .relative = 0.3, .share = 0.3})},
            {},
            "An absolute tolerance of 0.2, or a relative one of 0.4, would have covered every failure seen. That is so "
            "loose that the test would no longer mean much: it was off by 30% of its values."},
           {{off_by({0.53, 94})},
            {},
            "An absolute tolerance of 0.6 would have covered every failure seen. Some values may be near zero. Unless "
            "most are far larger than 0.6, the test would no longer mean much."},
           {{off_by({.absolute = 0.1, .relative = 0.5, .share = 0.5})},
            {},
            "No tolerance will help: the error is as large as the values themselves."},
           {{small, off_by({.non_finite = true})}, {}, "No tolerance will help: it has given NaN or infinity."}}) {
    const auto found = advise_on_tolerance(row.failures, row.runs_on);
    CHECK((found ? found->advice : "none") == row.expected);
  }
}

}  // namespace deflake::insights::tolerance_test
