#pragma once

#include "model/runs/parameters.hpp"
#include "model/verdicts/verdict.hpp"
#include "reports/options.hpp"
#include "service/service.hpp"

namespace deflake::service {

struct Upload {
  std::string body;
  reports::ReadOptions reading;
  Parameters parameters;
  std::string idempotency_key;
};

// Stores a run once and decides all that follows from it, in one transaction. Returns when that is on disk.
Result<RunAnswer> ingest(const Service& service, const Call& call, Upload upload);

// What ingest would answer now. Nothing is stored, so the ids in it mean nothing.
Result<RunAnswer> preview(const Service& service, const Call& call, Upload upload);

}  // namespace deflake::service
