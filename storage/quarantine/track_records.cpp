#include "storage/quarantine/track_records.hpp"

namespace deflake::storage {
namespace {

const Columns record_columns{
    "platform, test, variants, signatures, fails_alone, reopenings, trials, failed_trials, span, last_failed_run, "
    "last_failure, passes, first_pass, last_pass, last_in_suite, last_skipped, proof_passes, proof_commit, proof_pr, "
    "passed_in"};
const auto record_fields = [](auto& w) {
  return std::tie(w.variants, w.signatures, w.fails_alone, w.reopenings, w.first_tries, w.failed_first_tries, w.span,
                  w.last_failed_run, w.last_failure, w.passes, w.first_pass, w.last_pass, w.last_in_suite,
                  w.last_skipped, w.proof.passes, w.proof.commit, w.proof.pr, w.passed_in);
};

// The column `test` holds an imported entry's own id, negated.
std::int64_t stored_key(const Tracked& subject) {
  const auto* const test = std::get_if<TestId>(&subject);
  return test != nullptr ? test->value : -std::get<QuarantineId>(subject).value;
}

const auto record_query = fmt::format("SELECT {} FROM watches WHERE project = ?1 AND ", record_columns.names);
constexpr std::string_view on_any_platform = "platform IN (SELECT p.platform FROM platforms p WHERE p.project = ?1)";

TrackRecord read_record(Rows& rows) {
  TrackRecord record;
  std::int64_t key = 0;
  rows.read_tied(std::tuple_cat(std::tie(record.platform, key), record_fields(record)));
  record.subject = key < 0 ? Tracked{QuarantineId{-key}} : Tracked{TestId{key}};
  return record;
}

template <class... Args>
std::vector<TrackRecord> select_records(Transaction& db, std::string_view where, const Args&... args) {
  std::vector<TrackRecord> records;
  for (auto rows = db.query(record_query + std::string{where}, args...); rows.next();)
    records.push_back(read_record(rows));
  return records;
}

}  // namespace

std::optional<TrackRecord> find_track_record(Transaction& db, const std::string& platform, const Tracked& subject) {
  return first_of(select_records(db, "platform = ?2 AND test = ?3", platform, stored_key(subject)));
}

std::vector<TrackRecord> load_track_records(Transaction& db, const std::string& platform, TestId first, TestId last) {
  const auto load = [&] {
    return select_records(db, "platform = ?2 AND test BETWEEN ?3 AND ?4 ORDER BY test", platform, first, last);
  };
  return db.recall("watches", load, platform, first, last);
}

std::vector<TrackRecord> track_records_of(Transaction& db, const Tracked& subject) {
  return select_records(db, fmt::format("{} AND test = ?2 ORDER BY platform", on_any_platform), stored_key(subject));
}

TrackRecords find_track_records(Transaction& db, const std::string& platform, std::span<const Tracked> subjects) {
  std::vector<std::int64_t> keys(subjects.size());
  std::ranges::transform(subjects, keys.begin(), stored_key);
  TrackRecords records;
  const auto add = [&](Rows& rows) {
    auto record = read_record(rows);
    records.try_emplace({record.subject, record.platform}, record);
  };
  if (platform.empty()) db.query_in(fmt::format("{}{} AND test IN", record_query, on_any_platform), keys, add);
  if (!platform.empty()) db.query_in(record_query + "platform = ?2 AND test IN", keys, add, platform);
  return records;
}

void save_track_records(Transaction& db, std::span<const TrackRecord> records) {
  static const auto into = fmt::format("watches (project, {})", record_columns.names);
  static const auto replacing = record_columns.replacing(2);
  const auto row_of = [](const TrackRecord& record) {
    return std::apply(
        [&](const auto&... each) { return values_of(record.platform, stored_key(record.subject), each...); },
        record_fields(record));
  };
  db.insert_all(into, records, row_of, replacing);
}

void delete_track_record(Transaction& db, const TrackRecord& record) {
  db.execute("DELETE FROM watches WHERE project = ?1 AND platform = ?2 AND test = ?3", record.platform,
             stored_key(record.subject));
}

void drop_idle_track_records(Transaction& db, TimePoint time) {
  db.execute(
      "DELETE FROM watches WHERE project = ?1 AND last_failure < ?2 AND test > 0 "
      "AND NOT EXISTS (SELECT 1 FROM quarantines q WHERE q.project = ?1 AND q.test = watches.test)",
      time);
}

}  // namespace deflake::storage
