#pragma once

#include "bot/issue_sync.hpp"

namespace deflake::bot {

// Writes or edits the pull request's one comment, so that it tells the verdict as it is now.
void comment_on_pull(const TrackedProject& project, std::int64_t number);

// A digest of what its comment should say, where it has one that says something else. It sends no request.
std::optional<std::string> change_of_comment(const TrackedProject& project, std::int64_t number);

}  // namespace deflake::bot
