#include "detectors/verdicts/conclusion.hpp"

#include "detectors/door/findings.hpp"
#include "detectors/verdicts/run_health.hpp"

namespace deflake::detectors {
namespace {

struct Wording {
  const char* held;
  const char* missing;  // Follows "2 failures".
  const char* remedy;
};

// A proof that each failure needs for itself. Within the budget, none is asked for.
template <Proof proof>
Sought<proof> of_failures(std::span<const JudgedFailure> failures, bool tolerated, const Wording& words) {
  const auto lacking = std::ranges::count_if(failures, [](const JudgedFailure& judged) {
    return !judged.judgement.excused && judged.judgement.missing.value_or(Proof::same_failure) == proof;
  });
  if (lacking == 0) return Sought<proof>::held(words.held);
  if (tolerated) return Sought<proof>::held("The failure budget lets the rest through");
  return Sought<proof>::missing(fmt::format("{} {}", count_of(lacking, "test"), words.missing), words.remedy);
}

struct Proofs {
  Proofs(const RunAnswer& answer, const Report& report, const Shortfall& shortfall, bool tolerated,
         const Settings& settings)
      : same_code{of_failures<Proof::same_code>(
            answer.failures, tolerated,
            {"No pass is borrowed from another configuration", "passed only in what may be another configuration",
             "Give each leg of a matrix its own variant, or retry within the job"})},
        whole_run{prove_whole_run(answer.run, answer.failures, shortfall, settings)},
        explained_exit{prove_explained_exit(answer.run, report)},
        proven_retry{of_failures<Proof::proven_retry>(
            answer.failures, tolerated,
            {"Each pass that excuses a failure is another attempt at it", "passed only under easier conditions",
             "A rerun of the whole job that passes would prove it"})},
        same_failure{of_failures<Proof::same_failure>(
            answer.failures, tolerated,
            {"Each failure that did not pass is a known one", "failed in a way that no known flake explains",
             "Mend the change or, if that is a flake, show it with a retry that passes"})} {}

  Ok ok() const {
    const auto code = same_code.proven();
    const auto whole = whole_run.proven();
    const auto exit = explained_exit.proven();
    const auto retry = proven_retry.proven();
    const auto failure = same_failure.proven();
    return code && whole && exit && retry && failure ? Ok{*code, *whole, *exit, *retry, *failure} : Ok{};
  }

  // Those that this run is in need of.
  std::vector<ProofNote> notes(const RunAnswer& answer) const {
    if (!answer.failures.empty())
      return {same_code.note(), whole_run.note(), explained_exit.note(), proven_retry.note(), same_failure.note()};
    if (answer.run.exit_code == 0 && whole_run.note().held) return {};
    return {whole_run.note(), explained_exit.note()};
  }

  SameCode same_code;
  WholeRun whole_run;
  ExplainedExit explained_exit;
  ProvenRetry proven_retry;
  SameFailure same_failure;
};

}  // namespace

bool failures_are_tolerated(std::span<const JudgedFailure> failures, std::int64_t unnamed, const Settings& settings) {
  std::set<TestId> tests;
  for (const auto& judged : failures) {
    if (!judged.judgement.excused) tests.insert(judged.test.id);
  }
  return std::ssize(tests) + unnamed <= settings.failure_budget.value_or(0);
}

void conclude(RunAnswer& answer, const Report& report, const Shortfall& shortfall, const Settings& settings) {
  auto& run = answer.run;
  const bool tolerated = failures_are_tolerated(answer.failures, run.unnamed_failures, settings);
  const Proofs proofs{answer, report, shortfall, tolerated, settings};
  answer.proofs = proofs.notes(answer);
  answer.problems = problems_of(run, report, settings);
  // With no exit code, nothing else would ever show that trunk has removed tests.
  run.whole = answer.problems.empty() && (proofs.whole_run.note().held || (run.change.trunk && run.counts.failed == 0));
  if (run.unstable_issue) {
    run.ok = Ok::waived_by(*run.unstable_issue);
    answer.warnings.push_back(
        fmt::format("Issue {} calls this job unstable, so nothing in it blocks", *run.unstable_issue));
    return;
  }
  if (answer.problems.empty() && tolerated) {
    run.ok = proofs.ok();
    for (const auto& note : answer.proofs) {
      if (!note.held) answer.problems.push_back(note.statement());
    }
  }
  if (count_blocking(answer.findings) == 0) return;
  run.ok = {};
  answer.problems.emplace_back(stopped_at_the_door);
}

std::vector<std::string> problems_beyond_proofs(const RunAnswer& answer) {
  auto problems = answer.problems;
  std::erase(problems, stopped_at_the_door);
  for (const auto& note : answer.proofs) std::erase(problems, note.statement());
  return problems;
}

}  // namespace deflake::detectors
