#pragma once

#include "model/runs/counts.hpp"
#include "runners/runner.hpp"

namespace deflake::runners {

// Our own format, for a runner whose own is not read.
struct NativeReport {
  struct Entry {
    std::string suite;
    std::string name;
    Outcome outcome = Outcome::passed;
    std::string message;
    std::string trace;
    std::string file;
    std::string definition;  // Tells it from another test of its name.
    std::optional<double> seconds;
    bool cached = false;
  };

  std::vector<Entry> entries;
  Words problems;

  std::string text() const;
};

}  // namespace deflake::runners
