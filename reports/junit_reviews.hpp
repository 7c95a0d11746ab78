#pragma once

#include "reports/junit.hpp"

// What each producer's JUnit XML really means. A review spells each test's identity, corrects outcomes, and marks the
// entries that are no tests.
namespace deflake::reports {

// junit_reviews.cpp
void review_unknown(JunitFile& file);
void review_by_class(JunitFile& file);
void review_googletest(JunitFile& file);
void review_gradle(JunitFile& file);
void review_nextest(JunitFile& file);
void review_catch2(JunitFile& file);
void review_ctest(JunitFile& file);
void review_go(JunitFile& file);

// junit_javascript.cpp
void review_jest(JunitFile& file);
void review_vitest(JunitFile& file);
void review_mocha(JunitFile& file);
void review_node(JunitFile& file);
void review_karma(JunitFile& file);
void review_playwright(JunitFile& file);

// junit_pytest.cpp
void review_pytest(JunitFile& file);

// For any dialect: PyTorch's own retries, which it writes as skips.
void review_pytorch_retries(JunitFile& file);

}  // namespace deflake::reports
