#pragma once

#include "service/runs/upload.hpp"

namespace deflake::service {

// Stores a run once and decides all that follows from it, in one transaction. Returns when that is on disk.
Result<RunAnswer> ingest(const Service& service, const Call& call, Upload upload);

// What ingest would answer now. Nothing is stored, so the ids in it mean nothing.
Result<RunAnswer> preview(const Service& service, const Call& call, Upload upload);

}  // namespace deflake::service
