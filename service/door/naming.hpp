#pragma once

#include "storage/runs/test_ids.hpp"

namespace deflake::service {

// The ids of an upload's tests, by the names that its vetting gives them. It holds views of the report.
class TestsByName {
 public:
  TestsByName(const Report& report, const storage::IdentifiedTests& tests, bool is_needed) {
    for (std::size_t at = 0; is_needed && at < report.executions.size(); ++at) {
      const auto& test = report.executions[at];
      ids_.try_emplace({test.name, test.suite, test.folder}, tests.ids[at]);
    }
  }

  // 0 for one that the upload does not have.
  TestId find(const Test& test) const {
    const auto found = ids_.find({test.name, test.suite, test.folder});
    return found == ids_.end() ? TestId{} : found->second;
  }

 private:
  std::map<std::array<std::string_view, 3>, TestId> ids_;
};

}  // namespace deflake::service
