#pragma once

#include "model/quarantine/decision.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Makes a renamed test's history and quarantine its successor's. Returns the `merge` decision.
Result<Decision> merge_test(const Service& service, const Call& call, TestId id, TestId successor);

}  // namespace deflake::service
