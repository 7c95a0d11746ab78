#include "storage/quarantine/track_records.hpp"

namespace deflake::storage {
namespace {

const Columns record_columns{
    "platform, test, variants, signatures, fails_alone, reopenings, trials, failed_trials, span, last_failed_run, "
    "last_failure, passes, first_pass, last_pass, last_in_suite, last_skipped, proof_passes, proof_commit, proof_pr"};

template <class AnyRecord, class Use>
void with_record_fields(AnyRecord& w, Use use) {
  use(w.variants, w.signatures, w.fails_alone, w.reopenings, w.first_tries, w.failed_first_tries, w.span,
      w.last_failed_run, w.last_failure, w.passes, w.first_pass, w.last_pass, w.last_in_suite, w.last_skipped,
      w.proof.passes, w.proof.commit, w.proof.pr);
}

// The column `test` holds an imported entry's own id, negated.
std::int64_t stored_key(const Tracked& subject) {
  const auto* const test = std::get_if<TestId>(&subject);
  return test != nullptr ? test->value : -std::get<QuarantineId>(subject).value;
}

std::vector<TrackRecord> select_records(Transaction& db, const std::string& platform, const Tracked& first,
                                        const Tracked& last) {
  static const auto sql = fmt::format(
      "SELECT {} FROM watches WHERE project = ?1 AND platform = ?2 AND test BETWEEN ?3 AND ?4 ORDER BY test",
      record_columns.names);
  std::vector<TrackRecord> records;
  for (auto rows = db.query(sql, platform, stored_key(first), stored_key(last)); rows.next();) {
    auto& record = records.emplace_back();
    std::int64_t key = 0;
    with_record_fields(record, [&](auto&... fields) { rows.read(record.platform, key, fields...); });
    record.subject = key < 0 ? Tracked{QuarantineId{-key}} : Tracked{TestId{key}};
  }
  return records;
}

}  // namespace

std::optional<TrackRecord> find_track_record(Transaction& db, const std::string& platform, const Tracked& subject) {
  return first_of(select_records(db, platform, subject, subject));
}

std::vector<TrackRecord> load_track_records(Transaction& db, const std::string& platform, TestId first, TestId last) {
  return select_records(db, platform, first, last);
}

std::vector<TrackRecord> track_records_of(Transaction& db, const Tracked& subject) {
  std::vector<TrackRecord> records;
  for (const auto& platform :
       db.query("SELECT platform FROM platforms WHERE project = ?1 ORDER BY platform").column<std::string>()) {
    if (auto record = find_track_record(db, platform, subject)) records.push_back(std::move(*record));
  }
  return records;
}

void save_track_record(Transaction& db, const TrackRecord& record) {
  static const auto sql = record_columns.upsert("watches", 2);
  with_record_fields(
      record, [&](const auto&... fields) { db.execute(sql, record.platform, stored_key(record.subject), fields...); });
}

void drop_idle_track_records(Transaction& db, TimePoint time) {
  db.execute(
      "DELETE FROM watches WHERE project = ?1 AND last_failure < ?2 AND test > 0 "
      "AND NOT EXISTS (SELECT 1 FROM quarantines q WHERE q.project = ?1 AND q.test = watches.test)",
      time);
}

}  // namespace deflake::storage
