#pragma once

#include "bot/forges/forge.hpp"
#include "service/trackers/outbox.hpp"

namespace deflake::bot {

// What the bot knows of issues and of its own writes, kept in the notes of the tracker's channel.

IssueMemory recall(const service::Outbox& outbox, std::int64_t number);
void remember(const service::Outbox& outbox, std::int64_t number, const IssueMemory& memory);
bool is_remembered(const service::Outbox& outbox, std::int64_t number);

// Changes with its text or its state.
std::string version_of(const Issue& issue);

// A note that says who gave the issue just this text. It speaks for no other text.
std::pair<std::string, std::string> editor_note(const Issue& issue, const std::string& editor);
// Empty where no such note is there.
std::string recall_editor(const service::Outbox& outbox, const Issue& issue);

// A forge goes on counting them through a restart.
std::pair<std::string, std::string> writes_note(const Writes& writes);
Writes recall_writes(const service::Outbox& outbox);

}  // namespace deflake::bot
