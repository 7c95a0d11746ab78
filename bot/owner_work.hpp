#pragma once

#include "bot/issue_sync.hpp"

namespace deflake::bot {

// Mentions the owners of an open issue's tests that it has not told yet, and assigns it to one unless someone has it.
void reach_owners(const TrackedProject& project, const Issue& issue, IssueMemory& memory);

// Once CODEOWNERS has changed, has the issues of the entries that gained an owner looked at.
void notice_new_owners(const TrackedProject& project, OutboxChange& change, TimePoint now);

// The open entries that have gained owners since this channel last asked, with those owners. `change` then notes that
// it has. A channel that has never asked knows of no change.
std::vector<Listing> take_new_owners(const ProjectContext& project, const service::Outbox& outbox,
                                     OutboxChange& change);

}  // namespace deflake::bot
