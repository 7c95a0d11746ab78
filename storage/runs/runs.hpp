#pragma once

#include "model/page.hpp"
#include "model/verdicts/verdict.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

struct Delivery {
  Digest key;
  Digest content;
};

struct EarlierDelivery {
  RunId run;
  bool same_content = false;
  bool expired = false;
};

std::optional<EarlierDelivery> find_delivery(Transaction& db, const Delivery& delivery);

std::optional<Run> find_run(Transaction& db, RunId id);

// Those that tested this commit, or a merge of it as a pull request's head. These two leave out what is void.
std::vector<Run> runs_of_commit(Transaction& db, const std::string& sha);
std::vector<Run> runs_of_pull_request(Transaction& db, std::int64_t number);

// The trusted ones that are older in both ways, newest first.
std::vector<Run> newest_runs_before(Transaction& db, RunId run, TimePoint time, std::int64_t limit);
// What was tested by the runs that follow this one, or that later decisions have voided: each commit and change once,
// newest first, as a run that has little else.
std::vector<Run> pushes_after(Transaction& db, RunId run, DecisionId voided_after = DecisionId::highest());

// The trusted runs of the same job and shard that were meant to run all its tests, newest first.
std::vector<EarlierRun> earlier_runs(Transaction& db, const Run& run, std::int64_t limit);
// How many shards the run's job had the last time that it ran whole on trunk with another number, if that was lately.
std::optional<std::int64_t> earlier_number_of_shards(Transaction& db, const Run& run);
std::vector<EarlierRun> earlier_runs_on(Transaction& db, const Run& run, CommitId commit);
// Each platform, job, variant and shard of the newest runs, as a run that has nothing else.
std::vector<Run> recent_jobs(Transaction& db);

// With what it was answered, but for its failures and its decisions.
void insert_run(Transaction& db, const RunAnswer& answer, const Delivery& delivery);

// `in_outline` is for its failures.
std::optional<RunAnswer> load_answer(Transaction& db, RunId id, bool in_outline = false);
std::vector<ProofNote> proofs_of_run(Transaction& db, RunId id);
// Only its verdict, with the failures in outline.
RunAnswer outline_of_answer(Transaction& db, const Run& run);

// Newest first, and one more than the page's limit.
std::vector<Run> list_runs(Transaction& db, const RunQuery& query, const PageRequest& page);

std::set<Digest> known_fingerprints(Transaction& db, const std::vector<Digest>& fingerprints);
void insert_fingerprints(Transaction& db, const std::vector<Digest>& fingerprints, RunId run);

}  // namespace deflake::storage
