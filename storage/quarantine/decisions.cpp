#include "storage/quarantine/decisions.hpp"

namespace deflake::storage {
namespace {

template <class... Args>
std::vector<Decision> select_decisions(Transaction& db, std::string_view where, const Args&... args) {
  const auto sql = fmt::format(
      "SELECT id, time, action, quarantine, coalesce(test, 0), suite, name, platform, reason, evidence, made_by, "
      "trusted, run, coalesce((SELECT folder FROM tests t WHERE t.project = ?1 AND t.id = decisions.test), '') "
      "FROM decisions WHERE project = ?1 AND {}",
      where);
  const auto fields = [](Decision& d) {
    return std::tie(d.id, d.time, d.action, d.quarantine, d.test.id, d.test.suite, d.test.name, d.platform, d.reason,
                    d.evidence, d.by.name, d.by.trusted, d.run, d.test.folder);
  };
  return db.all<Decision>(fields, sql, args...);
}

}  // namespace

void append_decision(Transaction& db, Decision& decision) {
  auto& d = decision;
  d.id = ++db.project.last_decision;
  db.execute("INSERT INTO decisions VALUES (?1, ?2, ?3, ?4, ?5, nullif(?6, 0), ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)",
             d.id, d.time, d.action, d.quarantine, d.test.id, d.test.suite, d.test.name, d.platform, d.reason,
             d.evidence, d.by.name, d.by.trusted, d.run);
}

std::vector<Decision> list_decisions(Transaction& db, const DecisionQuery& query, const PageRequest& page) {
  const auto where = fmt::format(
      "{} AND action = coalesce(?4, action) AND (?5 = '' OR platform IN (?5, '')) AND (?6 = 0 OR quarantine = ?6) AND "
      "{} LIMIT ?3",
      query.test ? "test IS NOT NULL AND test IN (SELECT ?7 UNION SELECT m.test FROM merges m WHERE m.project = ?1 AND "
                   "successor = ?7)"
                 : "?7 = 0",
      query.newest_first ? "id < ?2 ORDER BY id DESC" : "id > ?2 ORDER BY id");
  return select_decisions(db, where, page.after.value_or(query.newest_first ? INT64_MAX : 0), page.limit + 1,
                          query.action, query.platform, query.quarantine.value_or(QuarantineId{}),
                          query.test.value_or(TestId{}));
}

std::int64_t count_automatic_quarantines(Transaction& db, TimePoint since) {
  return db
      .scalar<std::int64_t>(
          "SELECT count(DISTINCT quarantine) FROM decisions WHERE project = ?1 AND time > ?2 "
          "AND action IN ('disable', 'reopen') AND run IS NOT NULL",
          since)
      .value();
}

std::optional<Decision> find_decision(Transaction& db, DecisionId id) {
  return first_of(select_decisions(db, "id = ?2", id));
}

std::vector<Decision> decisions_of_run(Transaction& db, RunId run) {
  return select_decisions(db, "run = ?2 ORDER BY id", run);
}

}  // namespace deflake::storage
