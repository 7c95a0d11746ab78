#include "storage/insights/flow.hpp"

namespace deflake::storage {
namespace {

const auto event_fields = [](FlowEvent& event) { return std::tie(event.test, event.time); };

std::vector<FlowEvent> decided_since(Transaction& db, std::string_view which, const std::string& platform,
                                     TimePoint since) {
  const auto sql = fmt::format(
      "SELECT test, time FROM decisions WHERE project = ?1 AND test IS NOT NULL AND time >= ?2 "
      "AND (?3 = '' OR platform IN (?3, '')) AND {}",
      which);
  return db.all<FlowEvent>(event_fields, sql, since, platform);
}

}  // namespace

std::vector<FlowEvent> listings_since(Transaction& db, const std::string& platform, TimePoint since) {
  return decided_since(db, "(action IN ('disable', 'reopen') OR (action = 'widen' AND ?3 <> ''))", platform, since);
}

std::vector<FlowEvent> releases_since(Transaction& db, const std::string& platform, TimePoint since) {
  return decided_since(db, R"(action = 'enable' AND evidence LIKE '%"passes"%')", platform, since);
}

std::vector<FlowEvent> findings_since(Transaction& db, const std::string& platform, TimePoint since) {
  return db.all<FlowEvent>(
      event_fields,
      "SELECT f.test, min(r.time) FROM findings f CROSS JOIN runs r WHERE f.project = ?1 AND f.state = 'found' "
      "AND r.project = ?1 AND r.id = f.run AND r.trusted = 1 AND (?3 = '' OR r.platform = ?3) "
      "GROUP BY f.test, f.pr, f.branch HAVING min(r.time) >= ?2",
      since, platform);
}

}  // namespace deflake::storage
