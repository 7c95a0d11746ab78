#include "detectors/quarantine/track_record.hpp"

#include "detectors/flakes/same_failure.hpp"
#include "util/digest.hpp"

namespace deflake::detectors {
namespace {

constexpr std::int64_t changes_to_release = 3;

void restart(TrackRecord& record, RunId run, TimePoint time) {
  record.last_failed_run = std::max(record.last_failed_run, run);
  // A result that arrives late may be older than the whole streak.
  if (time >= record.first_pass) record.passes = 0;
  record.last_failure = std::max(record.last_failure, time);
}

void count_failure(TrackRecord& record) {
  ++record.failed_first_tries;
  record.span = ++record.first_tries;
}

void count_pass(TrackRecord& record, TimePoint time) {
  ++record.first_tries;
  if (time < record.last_failure) return;
  record.first_pass = record.passes == 0 ? time : std::min(record.first_pass, time);
  record.last_pass = record.passes == 0 ? time : std::max(record.last_pass, time);
  ++record.passes;
}

// An unmerged change may cure a flake that trunk still has, so it adds only a share of the shortest streak, until the
// passes of other changes have pushed its own out of memory.
bool takes_pass(TrackRecord& record, const Change& change, const Settings& settings) {
  auto& recent = record.passed_in;
  if (record.passes == 0) recent.clear();
  if (change.trunk) return true;
  const auto number = change.pr.value_or(-1 - static_cast<std::int64_t>(digest_of(change.branch).low % 1'000'000));
  const auto share = std::max<std::int64_t>(settings.release_min_passes / changes_to_release, 1);
  if (std::ranges::count(recent, number) >= share) return false;
  if (std::ssize(recent) >= share * changes_to_release) recent.erase(recent.begin());
  recent.push_back(number);
  return true;
}

bool is_known(const TrackRecord& record, const Failure& failure) {
  return std::ranges::any_of(failure.signatures, [&](auto id) { return record.signatures.contains(id); });
}

bool speaks_of_the_test(const Failure& failure) { return failure.reliable && !failure.is_machines_fault(); }

// A retry may fail alone only because of what the failure before it has left behind.
bool begins_to_fail_alone(const Attempts& attempts) {
  return attempts.starts_with('f') || contains(attempts, "pf") || contains(attempts, "Pf");
}

void count_attempts(TrackRecord& record, const Run& run, const TrackedRun::Variant& seen, bool to_proof,
                    const Settings& settings) {
  if (seen.known && begins_to_fail_alone(seen.attempts)) record.fails_alone = true;
  if (seen.attempts.starts_with('P')) record.last_in_suite = std::max(record.last_in_suite, run.time);
  const bool alone_counts = isolated_passes_count(record, run.time, settings);
  bool is_retry = false;
  for (const char attempt : seen.attempts) {
    const bool counts = !std::exchange(is_retry, is_failure(attempt)) && (attempt < 'a' || alone_counts);
    if (!is_failure(attempt)) {
      if (counts && to_proof) ++record.proof.passes;
      if (counts && !to_proof && takes_pass(record, run.change, settings)) count_pass(record, run.time);
      continue;
    }
    if (to_proof) record.proof.passes = 0;
    if (!seen.known) continue;
    restart(record, run.id, run.time);
    if (counts && !seen.broken) count_failure(record);
  }
}

}  // namespace

TrackedRun tracked_run(const TrackRecord& record, const Run& run, const Results& results,
                       std::span<const Particulars> known) {
  const auto test = std::get<TestId>(record.subject);
  TrackedRun tracked;
  for (const auto& variant : record.variants) {
    if (const auto* failure = results.failure_of(test, variant)) {
      const bool is_its_flake = is_known(record, *failure) && !fails_at_another_statement(*failure, known);
      if (speaks_of_the_test(*failure)) tracked.variants.push_back({failure->attempts, is_its_flake, failure->broken});
      continue;
    }
    if (auto passes = results.passes_in(test, variant); !passes.empty())
      tracked.variants.push_back({std::move(passes)});
  }
  if (!tracked.variants.empty() || run.isolated) return tracked;
  const auto skips = [&](const RunPart& part) { return has_test(part.skipped, test); };
  // A job that skips may leave listed tests out of its report altogether.
  tracked.left_out =
      has_test(results.tests, test) ? std::ranges::any_of(results.parts, skips) : run.list_mode == ListMode::skip;
  return tracked;
}

TrackedRun tracked_run(const std::set<TestId>& tests, const Run& run, const Results& results) {
  bool failed = false;
  for (const auto test : tests) {
    for (const auto& failure : results.failures_of(test)) {
      if (speaks_of_the_test(failure)) return {{{failure.attempts, true}}};
      failed = true;
    }
  }
  if (failed) return {};
  Attempts fewest;
  for (const auto& part : results.parts) {
    for (const auto test : tests) {
      const auto passes = passes_of(part, test);
      if (!passes.empty() && (fewest.empty() || passes.size() < fewest.size())) fewest = passes;
    }
  }
  return fewest.empty() ? TrackedRun{.left_out = !run.isolated} : TrackedRun{{{fewest}}};
}

void count_run(TrackRecord& record, const Run& run, const TrackedRun& tracked, bool claims_fix,
               const Settings& settings) {
  if (tracked.left_out) record.last_skipped = std::max(record.last_skipped, run.time);
  const bool to_proof = claims_fix && !run.change.trunk && !tracked.variants.empty();
  if (to_proof && record.proof.commit != run.push()) record.proof = {.commit = run.push()};  // Each push begins anew.
  if (to_proof && run.change.pr) record.proof.pr = run.change.pr;
  for (const auto& variant : tracked.variants) count_attempts(record, run, variant, to_proof, settings);
}

void learn_from_flakes(TrackRecord& record, const Quarantine& quarantine, std::vector<PastFailure> flakes, RunId run) {
  // Once a test is listed, an error that one branch alone has shown must not keep it there.
  const bool listed = quarantine.listing.covers(record.platform) && !quarantine.signatures.empty();
  record.signatures.insert(quarantine.signatures.begin(), quarantine.signatures.end());
  std::ranges::sort(flakes, {}, [](const PastFailure& flake) { return flake.failure.run; });
  for (const auto& flake : flakes) {
    const auto& failure = flake.failure;
    if (!listed) record.signatures.insert(failure.signatures.begin(), failure.signatures.end());
    if (!is_known(record, failure)) continue;
    record.variants.insert(failure.variant);
    if (failure.run == run || failure.run <= record.last_failed_run) continue;
    record.fails_alone |= begins_to_fail_alone(failure.attempts);
    restart(record, failure.run, flake.time);
    count_failure(record);
  }
}

void begin_imported_record(TrackRecord& record, const Listing& listing, const Run& run) {
  if (record.first_tries == 0) record.last_failure = std::max(record.last_failure, std::min(run.time, listing.since));
}

bool isolated_passes_count(const TrackRecord& record, TimePoint time, const Settings& settings) {
  const bool skipped_elsewhere = record.last_skipped > record.last_in_suite &&
                                 time - record.last_in_suite >= std::chrono::hours{settings.release_hours};
  return record.fails_alone || skipped_elsewhere;
}

}  // namespace deflake::detectors
