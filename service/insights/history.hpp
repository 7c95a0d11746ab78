#pragma once

#include "model/insights/history.hpp"
#include "model/insights/test_details.hpp"
#include "service/service.hpp"

namespace deflake::service {

// These take in the tests that were merged into this one.
Result<TestDetails> get_test(const Service& service, const Call& call, TestId id);
Result<TestHistory> get_history(const Service& service, const Call& call, TestId id, const HistoryQuery& query);

// The same, inside another use case's transaction.
TestHistory history_of(Transaction& db, const Test& test, HistoryQuery query);
Result<Test> existing_test(Transaction& db, TestId id);

}  // namespace deflake::service
