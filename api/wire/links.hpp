#pragma once

#include <string>

#include "model/ids.hpp"

namespace deflake::wire {

// The addresses of a project's things, as the client that asked can reach them.
struct Links {
  std::string project;  // Such as "http://localhost:8080/api/v1/projects/demo".

  std::string run(RunId id) const { return project + "/runs/" + std::to_string(id); }
  std::string test(TestId id) const { return project + "/tests/" + std::to_string(id); }
  std::string quarantine(QuarantineId id) const { return project + "/disabled/" + std::to_string(id); }
};

}  // namespace deflake::wire
