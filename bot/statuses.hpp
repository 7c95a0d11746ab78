#pragma once

#include "bot/issue_sync.hpp"

namespace deflake::bot {

// A task names only its commit. The state is worked out when it is sent, so no task can carry an old one.
Task status_task(const PushedCommit& pushed, TimePoint now, Duration delay = {});

// Posts the status of that task's commit, unless the forge has just that already.
void post_status(const TrackedProject& project, const Task& task);

// A digest of the status, where that has changed since the last such task. It sends no request.
std::optional<std::string> change_of_status(const TrackedProject& project, const PushedCommit& pushed);
bool has_status(const TrackedProject& project, const PushedCommit& pushed);
bool has_status(const TrackedProject& project, const StatusPlace& place);

}  // namespace deflake::bot
