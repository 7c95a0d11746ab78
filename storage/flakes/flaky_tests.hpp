#pragma once

#include "storage/database.hpp"

// Which tests have flakes at all, so that the others need not be looked up.
namespace deflake::storage {

// Those of `tests` that may have any, each with a stamp that is another whenever its flakes are.
std::map<TestId, std::int64_t> stamps_of_flakes(Transaction& db, const TestSet& tests);

// So many of them, whose flakes were the last to change.
TestSet newest_flaky_tests(Transaction& db, std::int64_t limit);

// Each of these notes it for the tests' successors too.
void note_flakes_changed(Transaction& db, const TestSet& tests);
void note_flakes_changed_if_any(Transaction& db, TestId test);
void note_all_flakes_changed(Transaction& db);

}  // namespace deflake::storage
