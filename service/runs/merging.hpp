#pragma once

#include "model/quarantine/decision.hpp"
#include "model/runs/report.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/runs/test_ids.hpp"

namespace deflake::service {

// Makes a renamed test's history and quarantine its successor's. Returns the `merge` decision.
Result<Decision> merge_test(const Service& service, const Call& call, TestId id, TestId successor);

// The same, inside another use case's write transaction. A refusal changes nothing.
Result<Decision> merge_now(Transaction& db, const Test& old, const Test& successor, const Author& author);

// Gives a merged test its own history and entry back. Returns the `unmerge` decision.
Result<Decision> unmerge_test(const Service& service, const Call& call, TestId id, const std::string& reason);

// Where a run brings a test under a new spelling: each test that an earlier release stored under an old one, with its
// id now.
std::vector<std::pair<Test, TestId>> find_respellings(Transaction& db, const Report& report,
                                                      const storage::IdentifiedTests& tests);
// Merges them.
void follow_respellings(Transaction& db, std::span<const std::pair<Test, TestId>> respelled, const Author& author);

}  // namespace deflake::service
