#include "storage/watches.hpp"

namespace deflake::storage {
namespace {

const Columns columns{
    "platform, test, variants, signatures, fails_alone, reopenings, trials, failed_trials, span, last_failed_run, "
    "last_failure, passes, first_pass, last_pass, last_in_suite, last_skipped, proof_passes, proof_commit, proof_pr"};

template <class AnyWatch, class Use>
void with_fields(AnyWatch& w, Use use) {
  use(w.platform, w.test, w.variants, w.signatures, w.fails_alone, w.reopenings, w.trials, w.failed_trials, w.span,
      w.last_failed_run, w.last_failure, w.passes, w.first_pass, w.last_pass, w.last_in_suite, w.last_skipped,
      w.proof.passes, w.proof.commit, w.proof.pr);
}

}  // namespace

std::optional<Watch> find_watch(Transaction& db, const std::string& platform, TestId test) {
  return first_of(load_watches(db, platform, test, test));
}

std::vector<Watch> load_watches(Transaction& db, const std::string& platform, TestId first, TestId last) {
  static const auto sql = fmt::format(
      "SELECT {} FROM watches WHERE project = ?1 AND platform = ?2 AND test BETWEEN ?3 AND ?4 ORDER BY test",
      columns.names);
  std::vector<Watch> watches;
  for (auto rows = db.query(sql, platform, first, last); rows.next();) {
    with_fields(watches.emplace_back(), [&](auto&... fields) { rows.read(fields...); });
  }
  return watches;
}

std::vector<Watch> watches_of_test(Transaction& db, TestId test) {
  std::vector<Watch> watches;
  for (const auto& platform :
       db.query("SELECT platform FROM platforms WHERE project = ?1 ORDER BY platform").column<std::string>()) {
    if (auto watch = find_watch(db, platform, test)) watches.push_back(std::move(*watch));
  }
  return watches;
}

void save_watch(Transaction& db, const Watch& watch) {
  static const auto sql = columns.upsert("watches", 2);
  with_fields(watch, [&](const auto&... fields) { db.execute(sql, fields...); });
}

void drop_idle_watches(Transaction& db, TimePoint time) {
  db.execute(
      "DELETE FROM watches WHERE project = ?1 AND last_failure < ?2 AND test > 0 "
      "AND NOT EXISTS (SELECT 1 FROM quarantines q WHERE q.project = ?1 AND q.test = watches.test)",
      time);
}

}  // namespace deflake::storage
