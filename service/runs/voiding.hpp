#pragma once

#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Makes runs evidence for nothing, and decides again what was decided from them. Many are voided a few at a time, so
// that uploads go on; sending the request again finishes one that was cut short.
Result<Voided> void_runs(const Service& service, const Call& call, const VoidRequest& request);

}  // namespace deflake::service
