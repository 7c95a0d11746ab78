#pragma once

#include "model/ids.hpp"
#include "util/time.hpp"

namespace deflake {

// A mass failure within one run.
struct Incident {
  IncidentId id;
  RunId run;
  std::string commit;
  std::string platform;
  TimePoint time;
  std::int64_t tests = 0;
  SignatureId signature;  // The commonest among its failures.
  std::string message;    // A sample of that signature.
};

}  // namespace deflake
