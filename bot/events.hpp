#pragma once

#include "bot/worker.hpp"
#include "detectors/trackers/owner_news.hpp"
#include "util/json_fields.hpp"

namespace deflake::bot {

// What a destination is sent. docs/issues.md has the fields. `pages` is the address of the project's pages.

using Events = std::vector<JsonFields>;

JsonFields decision_event(const Decision& decision, const Owners& owners, const std::string& pages);
JsonFields silence_event(const PlatformStatus& status, const std::string& pages, TimePoint now);
// Its `owners` are those that it has gained.
JsonFields owned_event(const Listing& listing, const std::string& pages, TimePoint now);
JsonFields digest_event(const std::string& owner, const detectors::WeeklyDigest& digest, const std::string& pages,
                        TimePoint now);

std::string webhook_body(const Events& events, const ProjectContext& project);
std::string slack_body(const Events& events, const ProjectContext& project);

}  // namespace deflake::bot
