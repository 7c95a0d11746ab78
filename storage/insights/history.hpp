#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/insights/harm.hpp"
#include "model/insights/history.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// By commit, the newest first, as far back as a bounded search reaches. Those of the first `timed` commits have
// durations.
std::vector<PastResult> find_past_results(Transaction& db, std::span<const TestId> tests, const HistoryQuery& query,
                                          std::size_t timed);

// What these tests did together since then: a build that several of them failed counts once. "" is every platform.
Harm joint_harm(Transaction& db, std::span<const TestId> tests, const std::string& platform, TimePoint since);

// The tests that failed in at least two and a third of `runs`, outside incidents: the most frequent few.
std::vector<Companion> companions_in(Transaction& db, std::span<const RunId> runs, std::span<const TestId> except);

}  // namespace deflake::storage
