#include "service/door/waiving.hpp"

#include "service/door/pasts.hpp"
#include "service/quarantine/changes.hpp"

namespace deflake::service {

Result<Page<Decision>> waive(const Service& service, const Call& call, const WaiveRequest& request) {
  return write_project<Page<Decision>>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Page<Decision>> {
    std::map<TestId, Decision> decisions;
    for (const auto& [finding, run] : storage::findings_of_change(db, request.change)) {
      const auto id = finding.test.id;
      if (!finding.blocks() || request.test.value_or(id) != id || !waivers_for(db, run, {id}).empty()) continue;
      auto& decision = decisions[id] = {.action = Action::waive,
                                        .reason = request.reason,
                                        .evidence = {{"failures", finding.failures}, {"attempts", finding.attempts}},
                                        .test = finding.test};
      if (run.change.pr) decision.evidence["pr"] = *run.change.pr;
      if (!run.change.branch.empty()) decision.evidence["branch"] = run.change.branch;
    }
    if (decisions.empty()) {
      return fail(Errc::not_found, "{} has no finding{} that is left to waive",
                  request.change.pr ? fmt::format("Pull request {}", *request.change.pr)
                                    : "The branch " + quote(request.change.branch),
                  request.test ? " of that test" : "");
    }
    Page<Decision> logged;
    for (auto& [test, decision] : decisions)
      log_decision(db, logged.items.emplace_back(std::move(decision)), {call.actor, call.now});
    return logged;
  });
}

}  // namespace deflake::service
