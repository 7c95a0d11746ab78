#pragma once

#include "model/insights/history.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// By commit, the newest first, as far back as a bounded search reaches. Those of the first `timed` commits have
// durations.
std::vector<PastResult> find_past_results(Transaction& db, std::span<const TestId> tests, const HistoryQuery& query,
                                          std::size_t timed);

}  // namespace deflake::storage
