#include "detectors/quarantine/ignoring.hpp"

#include "model/quarantine/patterns.hpp"
#include "model/runs/test_set.hpp"

namespace deflake::detectors {

std::vector<QuarantineId> entries_ignored(std::span<const Listing> listings, const Run& run,
                                          std::span<const Execution> executions, std::span<const TestId> ids) {
  if (run.list_mode != ListMode::skip || run.isolated) return {};
  std::vector<Listing> inexact;
  std::ranges::copy_if(listings, std::back_inserter(inexact),
                       [](const Listing& listing) { return listing.match != Match::exact; });
  const Patterns patterns{std::move(inexact)};
  std::set<QuarantineId> matched;
  TestSet ran;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const auto& test = executions[at];
    if (test.outcome == Outcome::skipped || test.isolated || test.replayed) continue;
    for (const auto index : patterns.matching(test.suite, test.name, test.file))
      matched.insert(patterns.all()[index].id);
    ran.push_back(ids[at]);
  }
  std::ranges::sort(ran);
  std::vector<QuarantineId> ignored;
  for (const auto& listing : listings) {
    if (!listing.covers(run.platform) || listing.is_fixed_by(run.fixes)) continue;
    if (listing.match == Match::exact ? has_test(ran, listing.test.id) : matched.contains(listing.id))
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
