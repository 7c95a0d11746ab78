#pragma once

#include <cstdint>
#include <string>

#include "model/ids.hpp"
#include "model/runs/change.hpp"
#include "model/runs/failure.hpp"
#include "util/time.hpp"

namespace deflake {

// A failure with the facts of its run.
struct PastFailure {
  Failure failure;
  CommitId commit_id;
  std::string commit;
  std::string platform;
  Change change;
  TimePoint time;
  std::int64_t passes_on_commit = 0;
  std::int64_t failures_on_commit = 0;
};

}  // namespace deflake
