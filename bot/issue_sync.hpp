#pragma once

#include "bot/forges/forge.hpp"
#include "bot/worker.hpp"
#include "service/trackers/issues.hpp"

namespace deflake::bot {

// A project with its tracker.
struct TrackedProject : ProjectContext {
  const service::Outbox& outbox;
  const TrackerConfig& config;
  Forge& forge;

  service::IssueLink link_to(std::int64_t number) const {
    return {number, config.policy.issues_url + std::to_string(number)};
  }
  IssueReading read(const Issue& issue) const;
};

// Brings an issue and the list in step, by the rules of detectors/trackers/issue_sync.hpp. Returns false where the
// issue is gone.
bool sync_issue(const TrackedProject& project, std::int64_t number);

}  // namespace deflake::bot
