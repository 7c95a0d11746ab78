#include "service/runs/voiding.hpp"

#include "detectors/flakes/comparing.hpp"
#include "insights/harm.hpp"
#include "service/flakes/legs.hpp"
#include "service/insights/recounting.hpp"
#include "service/quarantine/reconsidering.hpp"
#include "service/trunk/order.hpp"
#include "service/trunk/rebuilding.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/flakes/flaky_tests.hpp"
#include "storage/insights/days.hpp"
#include "storage/projects/tokens.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/voiding.hpp"
#include "storage/trunk/trunk.hpp"

namespace deflake::service {
namespace {

constexpr std::size_t runs_voided_at_once = 20;

// Takes some runs back, within one transaction.
class Voider {
 public:
  Voider(Transaction& db, const Decision& decision) : db_{db}, decision_{decision} {}

  void take_back(const Run& run) {
    if (run.by.trusted) {
      auto answer = storage::load_answer(db_, run.id).value();
      storage::add_to_days(db_, insights::totals_of(answer), -1);
      const auto results = results_of(answer);
      take_back_run(db_, run, results, decision_);
      for (const auto& failure : results.failures) note_lost(failure);
      for (const auto& part : results.parts) note_tests(run, part);
      runs_.push_back(run);
    }
    storage::mark_void(db_, run, decision_.id);
  }

  void decide_again() {
    storage::forget_void_runs(db_, runs_);
    place_commits_again(db_, runs_);
    for (const auto& [key, had] : scopes_) compare_again(had.run, std::get<2>(key), as_set(had.tests));
    reconsider_lost();  // Whether a streak is a breakage goes by the flake rate, and a breakage's failures are no
                        // flakes.
    const Author author{rules, decision_.time};
    for (const auto& [key, had] : on_trunk_) rebuild_streaks(db_, had.run, key.second, as_set(had.tests), author);
    for (const auto& [platform, tests] : trunk_tests_) storage::drop_unrun_trunk_tests(db_, platform, as_set(tests));
    reconsider_lost();
    for (const auto& [platform, tests] : gained_) list_flaky_tests(db_, platform, tests, author);
  }

 private:
  struct Had {
    Run run;
    TestSet tests;
  };

  void reconsider_lost() {
    for (const auto& [test, signatures] : lost_) {
      storage::note_flakes_changed(db_, {test});
      reconsider_test(db_, test, signatures, decision_);
      if (const auto successor = storage::successor_of(db_, test))
        reconsider_test(db_, *successor, signatures, decision_);
    }
  }

  detectors::Results results_of(RunAnswer& answer) {
    detectors::Results results{storage::load_run_parts(db_, answer.run.id)};
    std::ranges::stable_sort(results.parts, {}, &RunPart::variant);
    for (auto& judged : answer.failures) results.failures.push_back(std::move(judged.failure));
    for (const auto& part : results.parts) results.tests.insert(results.tests.end(), part.ran.begin(), part.ran.end());
    results.tests = as_set(std::move(results.tests));
    return results;
  }

  void note_lost(const Failure& failure) {
    if (failure.flakes > 0) lost_[failure.test].insert(failure.signatures.begin(), failure.signatures.end());
  }

  void note_tests(const Run& run, const RunPart& part) {
    const auto add = [](TestSet& all, const TestSet& more) { all.insert(all.end(), more.begin(), more.end()); };
    add(scopes_.try_emplace({run.commit_id, run.platform, part.variant}, Had{run}).first->second.tests, part.ran);
    if (!run.change.trunk) return;
    add(on_trunk_.try_emplace({run.platform, part.variant}, Had{run}).first->second.tests, part.ran);
    add(trunk_tests_[run.platform], part.ran);
    add(trunk_tests_[run.platform], part.skipped);
  }

  // Of the tests that have failed on the commit, from the runs that remain.
  void compare_again(const Run& run, const std::string& variant, const TestSet& tests) {
    const Scope scope{run.commit_id, run.platform, variant};
    TestSet counted;
    for (const auto& entry : storage::load_commit_counts(db_, scope, tests)) counted.push_back(entry.first);
    storage::delete_commit_counts(db_, scope, counted);
    auto executions = storage::find_executions(db_, scope, counted);
    Legs legs{db_, run};
    std::vector<CommitCounts> all_counts;
    std::vector<Failure> revised;
    std::set<RunId> recounted;
    for (auto& [test, failures] : storage::failures_in_scope(db_, scope, counted)) {
      auto results = detectors::with_failures(std::move(executions[test]), failures);
      legs.mark(results, test, variant);
      auto& counts = all_counts.emplace_back(CommitCounts{test});
      for (const auto& result : results) detectors::count_result(counts, result);
      const auto findings = detectors::find_flakes(std::move(results));
      for (auto& past : failures) {
        auto& failure = past.failure;
        const auto& finding = findings.at(failure.run);
        if (finding == detectors::Finding{failure.flakiness, failure.passed_in_suite, failure.flakes}) continue;
        if (finding.flakes < failure.flakes) note_lost(failure);
        if (finding.flakes > failure.flakes) gained_[run.platform].insert(test);
        recounted.insert(failure.run);
        detectors::apply(finding, revised.emplace_back(std::move(failure)));
      }
    }
    storage::save_commit_counts(db_, scope, all_counts);
    recount_around(db_, recounted, [&] { storage::save_flakiness(db_, revised); });
  }

  Transaction& db_;
  const Decision& decision_;
  std::vector<Run> runs_;  // Those that were trusted, as they were.
  std::map<std::tuple<CommitId, std::string, std::string>, Had> scopes_;
  std::map<std::pair<std::string, std::string>, Had> on_trunk_;  // By platform and variant.
  std::map<std::string, TestSet> trunk_tests_;
  std::map<TestId, std::set<SignatureId>> lost_;
  std::map<std::string, std::set<TestId>> gained_;
};

Result<std::vector<RunId>> choose_runs(Transaction& db, const VoidRequest& request) {
  std::vector<RunId> chosen;
  for (const auto id : std::set(request.ids.begin(), request.ids.end())) {
    const auto run = storage::find_run(db, id);
    if (id.value > 0 && id <= db.project.expired_run)
      return fail(Errc::conflict, "Run {} has expired, so it can no longer be voided", id);
    if (!run) return fail(Errc::not_found, "There is no run {} in project {}", id, quote(db.project.name));
    if (!run->voided) chosen.push_back(id);
  }
  if (!request.ids.empty()) return chosen;
  std::optional<Token> token;
  for (auto& known : request.token ? storage::list_tokens(db) : std::vector<Token>{}) {
    if (known.id == request.token && (known.project.empty() || known.project == db.project.name))
      token = std::move(known);
  }
  if (request.token && !token)
    return fail(Errc::not_found, "There is no token {} for project {}", *request.token, quote(db.project.name));
  return storage::runs_to_void(db, request, token);
}

// Returns all that it decided.
std::vector<Decision> void_some(Transaction& db, const Call& call, std::span<const RunId> ids,
                                const std::string& reason) {
  std::vector<Run> runs;
  std::vector<std::int64_t> numbers;
  for (const auto id : ids) {
    auto run = storage::find_run(db, id);
    if (!run || run->voided || id <= db.project.expired_run) continue;
    runs.push_back(std::move(*run));
    numbers.push_back(id.value);
  }
  if (runs.empty()) return {};
  Decision decision{.action = Action::void_runs,
                    .reason = reason.empty() ? "Voided by hand" : reason,
                    .evidence = {{"runs", numbers}}};
  log_decision(db, decision, {call.actor, call.now});
  Voider voider{db, decision};
  for (const auto& run : runs) voider.take_back(run);
  voider.decide_again();
  return storage::list_decisions(db, {}, {decision.id.value - 1, INT32_MAX});
}

}  // namespace

Result<Voided> void_runs(const Service& service, const Call& call, const VoidRequest& request) {
  auto runs =
      read_project<std::vector<RunId>>(service, call, [&](Transaction& db) { return choose_runs(db, request); });
  if (!runs) return fail(runs.error());
  Voided voided{.runs = std::move(*runs), .dry_run = request.dry_run};
  // The newest first, so that what is decided on the way is what an earlier day would have had.
  for (std::span left{voided.runs}; !left.empty() && !request.dry_run;) {
    const auto some = left.last(std::min(left.size(), runs_voided_at_once));
    left = left.first(left.size() - some.size());
    auto decisions = write_project<std::vector<Decision>>(
        service, call, Missing::refuse, [&](Transaction& db) { return void_some(db, call, some, request.reason); });
    if (!decisions) return fail(decisions.error());
    std::ranges::move(*decisions, std::back_inserter(voided.decisions));
  }
  return voided;
}

}  // namespace deflake::service
