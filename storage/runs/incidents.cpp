#include "storage/runs/incidents.hpp"

namespace deflake::storage {

void save_incident(Transaction& db, const Incident& incident) {
  db.execute(
      "INSERT INTO incidents VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
      "ON CONFLICT (project, id) DO UPDATE SET tests = ?5 WHERE incidents.tests < ?5",
      incident.id, incident.run, incident.time, incident.tests, incident.signature, incident.message);
}

std::set<SignatureId> signatures_with_incidents(Transaction& db, const std::vector<SignatureId>& among) {
  std::vector<SignatureId> found;
  db.query_in("SELECT DISTINCT signature FROM incidents WHERE project = ?1 AND signature IN", among,
              [&](Rows& rows) { rows.read(found.emplace_back()); });
  return {found.begin(), found.end()};
}

std::vector<Run> runs_with_incident(Transaction& db, SignatureId signature, TimePoint from, TimePoint to) {
  const auto fields = [](Run& r) {
    return std::tie(r.commit_id, r.by.trusted, r.change.trunk, r.change.branch, r.change.pr);
  };
  return db.all<Run>(
      fields,
      "SELECT r.commit_id, r.trusted, r.trunk, r.branch, r.pr FROM incidents i CROSS JOIN runs r WHERE i.project = ?1 "
      "AND i.signature = ?2 AND i.time BETWEEN ?3 AND ?4 AND r.project = ?1 AND r.id = i.run "
      "ORDER BY i.time DESC, i.id DESC LIMIT 500",
      signature, from, to);
}

std::vector<Incident> list_incidents(Transaction& db, const PageRequest& page) {
  const auto fields = [](Incident& i) {
    return std::tie(i.id, i.run, i.commit, i.platform, i.time, i.tests, i.signature, i.message);
  };
  return db.all<Incident>(
      fields,
      "SELECT i.id, i.run, c.sha, r.platform, i.time, i.tests, i.signature, i.message "
      "FROM incidents i CROSS JOIN runs r CROSS JOIN commits c WHERE i.project = ?1 AND i.id < ?2 "
      "AND r.project = ?1 AND r.id = i.run AND r.voided IS NULL AND c.project = ?1 AND c.id = r.commit_id "
      "ORDER BY i.id DESC LIMIT ?3",
      page.after.value_or(INT64_MAX), page.limit + 1);
}

}  // namespace deflake::storage
