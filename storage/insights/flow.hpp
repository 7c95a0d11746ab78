#pragma once

#include "model/insights/owner_report.hpp"
#include "storage/database.hpp"

// The events that an owner's weeks count. "" is every platform.
namespace deflake::storage {

std::vector<FlowEvent> listings_since(Transaction& db, const std::string& platform, TimePoint since);
// Those that its passes earned, and not those by hand.
std::vector<FlowEvent> releases_since(Transaction& db, const std::string& platform, TimePoint since);
// The first finding of each test on each change.
std::vector<FlowEvent> findings_since(Transaction& db, const std::string& platform, TimePoint since);

}  // namespace deflake::storage
