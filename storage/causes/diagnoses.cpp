#include "storage/causes/diagnoses.hpp"

#include "storage/runs/merges.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t trials_kept = 20;

constexpr auto trial_query =
    "SELECT test, platform, sha, pr, diagnosis, passes, failures, passes_needed FROM trials WHERE project = ?1 AND ";
const auto trial_fields = [](auto& t) {
  return std::tie(t.test, t.platform, t.commit, t.pr, t.diagnosis, t.counts.passed, t.counts.failed, t.passes_needed);
};

template <class... Args>
std::vector<FixTrial> select_trials(Transaction& db, const char* where, const Args&... args) {
  return db.all<FixTrial>(trial_fields, std::string{trial_query} + where, args...);
}

}  // namespace

void save_diagnosis(Transaction& db, TestId test, const Diagnosis& diagnosis) {
  db.execute(
      "INSERT INTO diagnoses VALUES (?1, ?2, ?3, ?4, ?5) "
      "ON CONFLICT (project, test, platform) DO UPDATE SET id = ?4, diagnosis = ?5",
      test, diagnosis.platform, diagnosis.id, diagnosis);
}

std::vector<Diagnosis> diagnoses_of(Transaction& db, TestId test) {
  std::vector<Diagnosis> all;
  db.query_in("SELECT diagnosis FROM diagnoses WHERE project = ?1 AND test IN", lineage_of(db, test),
              [&](Rows& rows) { rows.read(all.emplace_back()); });
  std::ranges::sort(all, std::greater{}, &Diagnosis::id);
  std::set<std::string> platforms;
  std::erase_if(all, [&](const Diagnosis& diagnosis) { return !platforms.insert(diagnosis.platform).second; });
  return all;
}

std::optional<StoredTrial> find_trial(Transaction& db, TestId test, const std::string& platform,
                                      const std::string& commit) {
  const auto trial = first_of(select_trials(db, "test = ?2 AND platform = ?3 AND sha = ?4", test, platform, commit));
  if (!trial) return std::nullopt;
  const auto keys = db.scalar<std::set<std::string>>(
      "SELECT keys FROM trials WHERE project = ?1 AND test = ?2 AND platform = ?3 AND sha = ?4", test, platform,
      commit);
  return StoredTrial{*trial, keys.value()};
}

void save_trial(Transaction& db, const StoredTrial& stored, TimePoint now) {
  const auto& trial = stored.trial;
  const bool is_proof = trial.is_proof();
  delete_trial(db, trial);
  db.execute_tied("INSERT INTO trials VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
                  std::tuple_cat(trial_fields(trial), std::tie(is_proof, now, stored.keys)));
  db.execute(
      "DELETE FROM trials WHERE project = ?1 AND test = ?2 AND platform = ?3 AND time < (SELECT time FROM trials "
      "WHERE project = ?1 AND test = ?2 AND platform = ?3 ORDER BY time DESC LIMIT 1 OFFSET ?4)",
      trial.test, trial.platform, trials_kept - 1);
}

void delete_trial(Transaction& db, const FixTrial& trial) {
  db.execute("DELETE FROM trials WHERE project = ?1 AND test = ?2 AND platform = ?3 AND sha = ?4", trial.test,
             trial.platform, trial.commit);
}

void delete_trials(Transaction& db, TestId test, const std::string& platform) {
  db.execute("DELETE FROM trials WHERE project = ?1 AND test = ?2 AND (?3 = '' OR platform = ?3)", test, platform);
}

std::vector<FixTrial> trials_of(Transaction& db, TestId test) {
  return select_trials(db, "test = ?2 ORDER BY time DESC, platform, sha", test);
}

std::vector<FixTrial> proofs_on(Transaction& db, const std::string& platform) {
  const auto load = [&] { return select_trials(db, "platform = ?2 AND proved = 1 ORDER BY test, sha", platform); };
  return db.recall("trials", load, platform);
}

}  // namespace deflake::storage
