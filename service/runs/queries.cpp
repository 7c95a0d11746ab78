#include "service/runs/queries.hpp"

#include "service/verdicts/advising.hpp"
#include "service/verdicts/showing.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/runs/incidents.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {

Result<Page<Decision>> list_decisions(const Service& service, const Call& call, DecisionQuery query,
                                      const PageRequest& page) {
  return read_project<Page<Decision>>(service, call, [&](Transaction& db) {
    query.platform = db.project.settings.platform_for(query.platform);
    return make_page(storage::list_decisions(db, query, page), page.limit);
  });
}

Result<Page<Incident>> list_incidents(const Service& service, const Call& call, const PageRequest& page) {
  return read_project<Page<Incident>>(
      service, call, [&](Transaction& db) { return make_page(storage::list_incidents(db, page), page.limit); });
}

Result<Page<Run>> list_runs(const Service& service, const Call& call, RunQuery query, const PageRequest& page) {
  return read_project<Page<Run>>(service, call, [&](Transaction& db) {
    query.platform = db.project.settings.platform_for(query.platform);
    return make_page(storage::list_runs(db, query, page), page.limit);
  });
}

Result<RunAnswer> get_run(const Service& service, const Call& call, RunId id,
                          std::optional<std::int64_t> most_of_a_cause, bool with_advice) {
  return read_project<RunAnswer>(service, call, [&](Transaction& db) -> Result<RunAnswer> {
    auto answer = storage::load_answer(db, id, most_of_a_cause.has_value());
    if (!answer && id.value > 0 && id <= db.project.expired_run) return fail(Errc::not_found, "Run {} has expired", id);
    if (!answer) return fail(Errc::not_found, "There is no run {} in project {}", id, quote(call.project));
    FailureShower shower{most_of_a_cause};
    answer->left_out = shower.choose(answer->failures);
    shower.finish(db);
    if (with_advice) answer->advice = insights::advise(*answer, facts_of_runs(db));
    return std::move(*answer);
  });
}

}  // namespace deflake::service
