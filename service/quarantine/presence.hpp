#pragma once

#include "service/service.hpp"

namespace deflake::service {

// Notes that these tests exist. On a new day, closes the entries of tests that have long been absent.
void note_presence(Transaction& db, const Run& run, const TestSet& tests, bool new_day);

}  // namespace deflake::service
