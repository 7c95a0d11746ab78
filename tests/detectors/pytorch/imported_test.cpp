#include "detectors/pytorch/imported.hpp"

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::imported_test {

const Listing imported{.match = Match::pytorch,
                       .test = {.suite = "__main__.TestOps", .name = "test_add"},
                       .origin = Origin::imported,
                       .manual = ManualListing{{"rocm"}},
                       .issue = 7};

TEST_CASE("an imported entry has the tests of each device and dtype, on its platforms") {
  const std::vector<Execution> executions{{"TestOps", "test_add"},
                                          {"TestOpsCUDA", "test_add_cuda_float16"},
                                          {"TestOps", "test_add_out"},
                                          {"TestNN", "test_add"}};
  const std::vector ids{1_test, 2_test, 3_test, 4_test};
  std::vector listings{imported};
  CHECK(tests_of_imported(Patterns{listings}, "rocm", executions, ids).at(0) == std::set{1_test, 2_test});
  CHECK(tests_of_imported(Patterns{listings}, "linux", executions, ids).empty());
  listings[0].origin = Origin::manual;
  CHECK(tests_of_imported(Patterns{listings}, "rocm", executions, ids).empty());
}

TEST_CASE("a flaky test needs no entry where an imported one has it, and shares that one's issue elsewhere") {
  struct Row {
    const char* name;
    std::optional<std::int64_t> issue;
    const char* platform;
    bool needed;
    std::optional<std::int64_t> issue_after;
  };
  for (const auto& row : std::vector<Row>{{"test_add", {}, "rocm", false, {}},
                                          {"test_add", {}, "linux", true, 7},
                                          {"test_add", 8, "linux", true, 8},
                                          {"test_mul", {}, "rocm", true, {}}}) {
    Listing own{.test = {.suite = "TestOps", .name = row.name}, .issue = row.issue};
    CHECK(needs_own_entry(own, {&imported, 1}, row.platform) == row.needed);
    CHECK(own.issue == row.issue_after);
  }
}

}  // namespace deflake::detectors::imported_test
