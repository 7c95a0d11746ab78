#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/ids.hpp"
#include "model/time.hpp"

namespace deflake {

// A mass failure within one run.
struct Incident {
  IncidentId id = 0;
  RunId run = 0;
  std::string commit;
  std::string platform;
  TimePoint time;
  std::int64_t tests = 0;
  SignatureId signature = 0;  // The commonest among its failures.
  std::string message;        // A sample of that signature.
};

}  // namespace deflake
