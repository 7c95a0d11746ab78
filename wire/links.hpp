#pragma once

#include <string>

#include "model/ids.hpp"

namespace deflake::wire {

// The addresses of a project's pages, as the client that asked can reach them.
struct Links {
  std::string project;  // Such as "http://localhost:8080/projects/demo".

  std::string run(RunId id) const { return to("/runs/", id.value); }
  std::string test(TestId id) const { return to("/tests/", id.value); }
  std::string quarantine(QuarantineId id) const { return to("/disabled/", id.value); }

  // Without a project, nothing is stored and nothing has an address.
  std::string to(const char* kind, std::int64_t id) const {
    return project.empty() ? "" : project + kind + std::to_string(id);
  }
};

}  // namespace deflake::wire
