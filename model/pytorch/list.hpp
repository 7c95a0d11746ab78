#pragma once

#include "model/runs/test.hpp"

namespace deflake {

// An entry of its list, whose key is "name (suite)".
struct PytorchEntry {
  Test test;
  std::optional<std::int64_t> issue;
  std::string url;
  std::set<std::string> platforms;  // Empty means all.
};

struct ImportResult {
  std::int64_t changed = 0;
  std::int64_t unchanged = 0;
  std::int64_t version = 0;
  std::vector<std::string> warnings;
};

}  // namespace deflake
