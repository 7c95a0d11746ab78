#pragma once

#include <memory>
#include <string>

#include "bot/config.hpp"
#include "bot/worker.hpp"

namespace deflake::bot {

// The channel to a project's issue tracker. `config` and `http` must outlive it.
std::unique_ptr<Worker> make_tracker(Workplace place, const TrackerConfig& config, Http& http);

// A webhook only says which issue to look at, so one that is replayed or late does no harm. Any thread may call this.
Result<void> take_webhook(const service::Outbox& outbox, const TrackerConfig& config, const std::string& signature,
                          const std::string& body, TimePoint now);

}  // namespace deflake::bot
