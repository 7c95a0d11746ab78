#pragma once

#include "detectors/runs/results.hpp"
#include "reports/options.hpp"
#include "service/service.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {

struct Upload {
  std::string body;
  reports::ReadOptions reading;
  Parameters parameters;
  std::string idempotency_key;
  std::optional<JobClaims> job;
};

// An upload that has been read and found sound, which needs no database.
struct ReadUpload {
  Report report;
  Run run;
  storage::Delivery delivery;
  detectors::FailureTexts texts;
};

Result<ReadUpload> read_upload(const Service& service, const Call& call, Upload upload);

}  // namespace deflake::service
