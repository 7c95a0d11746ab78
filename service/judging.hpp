#pragma once

#include <vector>

#include "model/verdict.hpp"
#include "storage/database.hpp"

namespace deflake::service {

// Loads what is known about each failure of a run, and judges it.
std::vector<JudgedFailure> judge_failures(storage::Transaction& db, const Run& run, std::vector<Failure> failures);

}  // namespace deflake::service
