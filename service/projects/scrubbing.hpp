#pragma once

#include "model/quarantine/decision.hpp"
#include "model/runs/redaction.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Redacts what is already stored, in steps between which uploads go on. Returns the `scrub` decision.
Result<Decision> scrub(const Service& service, const Call& call, const ScrubRequest& request);

}  // namespace deflake::service
