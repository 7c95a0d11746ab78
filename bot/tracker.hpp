#pragma once

#include "bot/config.hpp"
#include "bot/sender.hpp"
#include "bot/worker.hpp"

namespace deflake::bot {

// The channel to a project's issue tracker. `config` and `sender` must outlive it.
std::unique_ptr<Worker> make_tracker(const ProjectContext& project, const TrackerConfig& config, Sender& sender);

// A webhook only says which issue to look at, so one that is replayed or late does no harm. Any thread may call this.
Result<void> take_webhook(const service::Outbox& outbox, const TrackerConfig& config, const HttpHeaders& headers,
                          const std::string& body, TimePoint now);

}  // namespace deflake::bot
