#pragma once

#include "model/trackers/outbox.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

std::optional<Channel> find_channel(Transaction& db, const std::string& name);
ChannelStatus status_of_channel(Transaction& db, const std::string& name, TimePoint now);

// The first few that are due: statuses, then issues, then comments on pull requests, and of each the oldest.
std::vector<Task> due_tasks(Transaction& db, const std::string& channel, TimePoint now);
// Empty where there is none.
std::string find_note(Transaction& db, const std::string& channel, const std::string& name);
// Gives the notes whose names begin one way another beginning, over any that have it already.
void rename_notes(Transaction& db, const std::string& channel, const std::string& from, const std::string& to);

// How often a bot has taken the channel over.
std::int64_t claims_of(Transaction& db, const std::string& channel);
void add_claim(Transaction& db, const std::string& channel);

void change_outbox(Transaction& db, const std::string& channel, const OutboxChange& change);

}  // namespace deflake::storage
