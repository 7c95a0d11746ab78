#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace deflake {

// A project's CODEOWNERS.
struct OwnersFile {
  std::string content;
  std::string root;  // The repository's folder from which the paths in reports start.

  // What reading it gave.
  std::int64_t rules = 0;
  std::vector<std::string> warnings;
};

}  // namespace deflake
