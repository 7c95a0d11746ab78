#pragma once

#include "service/service.hpp"
#include "storage/runs/retention.hpp"

namespace deflake::service {

// Takes what has expired out of one project, in steps so short that no upload notices. docs/operating.md says what
// stays.
class Retention {
 public:
  Retention(const Service& service, std::string project) : service_{service}, call_{std::move(project), rules} {}

  // Returns whether there may be more to do. It writes only when it has found something.
  bool step(TimePoint now);

 private:
  bool expire();
  bool sweep_tests();

  const Service& service_;
  Call call_;
  std::optional<storage::TestCensus> census_;
  TimePoint swept_for_;  // The project's `kept_since` when the last census began.
};

std::vector<std::string> project_names(const Service& service);
// One step of the engine's own upkeep, likewise.
bool tidy_database(const Service& service);

}  // namespace deflake::service
