#include "service/runs/incidents.hpp"

#include "detectors/runs/incidents.hpp"
#include "service/insights/recounting.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/incidents.hpp"

namespace deflake::service {

std::vector<FoundIncident> find_incidents(Transaction& db, const Run& run, std::vector<Failure>& failures,
                                          std::span<const EarlierRun> earlier, std::vector<std::string>& warnings) {
  std::vector<FoundIncident> found;
  if (!run.by.trusted || failures.empty()) return found;
  const auto& settings = db.project.settings;
  const auto others = run.shards > 1 && detectors::may_need_other_shards(failures, settings)
                          ? storage::failures_of_other_shards(db, run)
                          : std::vector<Failure>{};
  for (auto& [members, of_other_shards] : detectors::find_mass_failures(failures, earlier, settings, others)) {
    const auto& typical = failures[members.front()];
    const auto tests = std::ssize(members) + std::ssize(of_other_shards);
    const auto has_incident = [](const Failure& other) { return other.incident.has_value(); };
    const auto known = std::ranges::find_if(of_other_shards, has_incident);
    const auto id = known == of_other_shards.end() ? ++db.project.last_incident : *known->incident;
    std::erase_if(of_other_shards, has_incident);
    found.push_back({{.id = id,
                      .run = run.id,
                      .time = run.time,
                      .tests = tests,
                      .signature = typical.signature,
                      .message = typical.message},
                     std::move(of_other_shards)});
    for (const auto index : members) failures[index].incident = id;
    warnings.push_back(fmt::format("{} tests failed together ({}). That is incident {}, and counts toward no disable",
                                   tests, quote(typical.message), id));
  }
  return found;
}

void save_incidents(Transaction& db, const Run& run, std::span<const FoundIncident> incidents) {
  for (const auto& found : incidents) {
    storage::save_incident(db, found.incident);
    std::set<RunId> runs;
    for (const auto& failure : found.of_other_shards) runs.insert(failure.run);
    recount_around(db, runs, [&] {
      for (const auto& failure : found.of_other_shards) storage::move_to_incident(db, run, failure, found.incident.id);
    });
  }
}

}  // namespace deflake::service
