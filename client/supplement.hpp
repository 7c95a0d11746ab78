#pragma once

#include "client/files.hpp"
#include "detectors/verdicts/retries.hpp"

namespace deflake::client {

// What the client adds to a runner's own reports, as a native report: further attempts, and problems that it saw.
class Supplement {
 public:
  // Takes what ran, of `tests` if they are given. Returns how many executions that was.
  std::size_t add(const Report& report, bool isolated, const detectors::TestNames* tests = nullptr);
  void add_problems(const Words& problems, std::string_view prefix = "");

  bool has_problems() const { return !problems_.empty(); }
  bool empty() const { return results_.empty() && problems_.empty(); }
  File file() const;

  Vetting vetting;
  std::optional<Recipe> recipe;

 private:
  Words results_;  // As JSON.
  Words problems_;
};

}  // namespace deflake::client
