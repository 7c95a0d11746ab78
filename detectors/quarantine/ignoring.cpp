#include "detectors/quarantine/ignoring.hpp"

#include "model/runs/test_set.hpp"

namespace deflake::detectors {

std::vector<QuarantineId> entries_ignored(std::span<const Listing> listings, const Run& run,
                                          std::span<const Execution> executions, std::span<const TestId> ids) {
  if (run.list_mode != ListMode::skip || run.isolated) return {};
  std::vector<const Execution*> ran;
  TestSet ran_ids;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const auto& execution = executions[index];
    if (execution.outcome == Outcome::skipped || execution.isolated || execution.replayed) continue;
    ran.push_back(&execution);
    ran_ids.push_back(ids[index]);
  }
  std::ranges::sort(ran_ids);
  std::vector<QuarantineId> ignored;
  for (const auto& listing : listings) {
    if (!listing.covers(run.platform) || listing.is_fixed_by(run.fixes)) continue;
    const auto matches = [&](const Execution* test) { return listing.matches(test->suite, test->name, test->file); };
    if (listing.match == Match::exact ? has_test(ran_ids, listing.test.id) : std::ranges::any_of(ran, matches))
      ignored.push_back(listing.id);
  }
  return ignored;
}

Decision describe_ignoring(const Run& run, std::optional<bool> was_listed) {
  const auto job = run.job.empty() ? "A job" : "The job " + quote(run.job);
  const auto version = run.list_version.value_or(0);
  const auto why = !was_listed ? "It sent no list_version, so its list may be stale or not obeyed"
                   : *was_listed
                       ? fmt::format("Its list, version {}, has the test, so the list was not obeyed", version)
                       : fmt::format("Its list, version {}, was stale", version);
  Decision decision{Action::ignored,
                    run.platform,
                    fmt::format("{} that skips listed tests ran this one on {}. {}", job, run.platform, why),
                    {{"list", !was_listed   ? "unknown"
                              : *was_listed ? "not_obeyed"
                                            : "stale"}}};
  if (run.list_version) decision.evidence["list_version"] = version;
  if (!run.job.empty()) decision.evidence["job"] = run.job;
  return decision;
}

}  // namespace deflake::detectors
