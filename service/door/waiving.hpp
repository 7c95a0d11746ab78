#pragma once

#include "model/door/finding.hpp"
#include "model/page.hpp"
#include "model/quarantine/decision.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Lets a change through with its findings, on this push and all later ones. Returns a decision for each test.
Result<Page<Decision>> waive(const Service& service, const Call& call, const WaiveRequest& request);

}  // namespace deflake::service
