#pragma once

#include "model/projects/access.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Those that are not void yet and have not expired, in order. `token` is the one that the request names.
std::vector<RunId> runs_to_void(Transaction& db, const VoidRequest& request, const std::optional<Token>& token);

// Makes all that the run holds unreliable, and forgets its reports and samples.
void mark_void(Transaction& db, const Run& run, DecisionId decision);

// Works out again, from the trusted runs that remain, what these void ones may have set: the project's time, each
// platform's last run, and which commits are on trunk.
void forget_void_runs(Transaction& db, std::span<const Run> runs);

}  // namespace deflake::storage
