#pragma once

#include "bot/issue_sync.hpp"

namespace deflake::bot {

std::vector<detectors::QueuedDecision> load_decisions(const service::Outbox& outbox, const std::vector<Task>& tasks);

// Carries decisions that were chosen together to their issue: opens one, or brings it in line and comments.
void carry_decisions(const TrackedProject& project, const std::vector<Task>& tasks);

}  // namespace deflake::bot
