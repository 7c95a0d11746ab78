#include "insights/advice.hpp"

#include "insights/commands.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_steps = 100;

std::pair<Blame, std::string> blame_and_next(const JudgedFailure& judged, bool knows_trunk) {
  const auto& judgement = judged.judgement;
  if (judgement.cause == Cause::infrastructure) return {Blame::elsewhere, "The machine failed, so run the job again"};
  if (judgement.cause == Cause::broken_trunk)
    return {Blame::elsewhere, "Trunk is broken too, so rebase once it is mended"};
  if (judgement.cause == Cause::new_flake)
    return {Blame::change, "It has begun to flake on this change. Find out why with `deflake diagnose`, and fix that"};
  if (judgement.attempts_to_settle)
    return {Blame::unknown,
            "It may be its known flake. Run the job again with --retries, and fix it if it never passes"};
  if (judgement.missing && judgement.missing != Proof::same_failure)
    return {Blame::unknown, "It may be a flake, but the proof is missing. Supply that, and run the job again"};
  if (judged.failure.incident)
    return {Blame::unknown,
            "Many tests failed together, as they do on a bad machine. If they fail again in a rerun, it is the code"};
  if (!knows_trunk) return {Blame::unknown, "Trunk has no earlier run here, so see whether it passes at the base"};
  return {Blame::change, "Make it pass, or change it if the change means to"};
}

class Adviser {
 public:
  explicit Adviser(const FactsOfRun& facts_of) : facts_of_{facts_of} {}

  void add(const JobVerdict& job) {
    job_ = join_present({job.job, job.platform, job.variant}, " ");
    if (job.missing_shards > 0)
      wait_for(job_, fmt::format("It lacks {} of its {} shards", job.missing_shards, job.shards),
               "Wait for them, or run them again");
    if (job.status != Status::failed) return;
    std::set<TestId> stopped;
    for (const auto& finding : job.findings) {
      if (finding.blocks() && stopped.insert(finding.test.id).second) add(finding);
    }
    for (const auto& judged : job.failures) {
      if (!judged.judgement.excused && !stopped.contains(judged.test.id)) add(judged);
    }
    const auto is_red = [&](RunId run) { return !facts_of_(run).run.ok; };
    for (const auto& problem : job.problems) {
      if (problem == stopped_at_the_door) continue;
      const auto red = std::find_if(job.runs.rbegin(), job.runs.rend(), is_red);
      auto& step = add_step(StepKind::problem, Blame::unknown, red == job.runs.rend() ? job.runs.back() : *red);
      step.reason = problem;
      step.next = "Mend that, and run the job again";
    }
    for (const auto& [kind, count] : job.left_out) advice_.left_out += kind.second ? 0 : count;
  }

  void wait_for(const std::string& job, std::string reason, std::string next) {
    advice_.steps.push_back({.kind = StepKind::waiting,
                             .blame = Blame::nothing,
                             .job = job,
                             .reason = std::move(reason),
                             .next = std::move(next)});
  }

  Advice finish(Status status, std::string_view what) {
    auto& steps = advice_.steps;
    if (status == Status::passed) return {.answer = "Nothing blocks it."};
    if (steps.empty() && status == Status::pending)
      wait_for("", "Its newest push has not reported in full", "Wait for its jobs");
    if (steps.empty())
      steps.push_back({.kind = StepKind::problem,
                       .reason = "It has failures that its reports do not name",
                       .next = "Look for them in the job's log"});
    std::ranges::stable_sort(steps, std::greater{}, &Step::blame);
    advice_.blame = steps.front().blame;
    advice_.answer = answer_for(advice_.blame, what);
    advice_.left_out += static_cast<std::int64_t>(steps.size() - std::min(steps.size(), most_steps));
    steps.resize(std::min(steps.size(), most_steps));
    for (auto& step : steps) add_command(step);
    return std::move(advice_);
  }

 private:
  static std::string answer_for(Blame blame, std::string_view what) {
    if (blame == Blame::nothing) return "Nothing has failed so far, but some results are still to come.";
    if (blame == Blame::elsewhere) return fmt::format("It is not {}: the machine or trunk is at fault.", what);
    if (blame == Blame::unknown) return fmt::format("It is not known yet whether {} is at fault.", what);
    return fmt::format("It is probably {}: neither a known flake nor trunk explains it.", what);
  }

  Step& add_step(StepKind kind, Blame blame, RunId run) {
    return advice_.steps.emplace_back(
        Step{.kind = kind, .blame = blame, .job = job_, .run = run, .log_url = facts_of_(run).run.log_url});
  }

  void add(const DoorFinding& finding) {
    auto& step = add_step(StepKind::finding, Blame::change, finding.run);
    step.test = finding.test;
    step.reason = finding.reason;
    step.message = finding.message;
    step.next = "Fix it and push, since a rerun clears nothing. A maintainer can waive it";
    step.command = finding.command;
  }

  void add(const JudgedFailure& judged) {
    const auto& [test, failure, judgement] = judged;
    auto [blame, next] = blame_and_next(judged, facts_of_(failure.run).knows_trunk);
    auto& step = add_step(StepKind::failure, blame, failure.run);
    step.test = test;
    step.reason = judgement.reason;
    step.message = failure.message;
    step.next = std::move(next);
    if (!judgement.missing) return;
    step.missing = ProofNote{*judgement.missing};
    for (const auto& note : facts_of_(failure.run).proofs) {
      // What the run says of this one is about all its failures, and the reason has this one's.
      if (!note.held && note.proof == judgement.missing && note.proof != Proof::same_failure) step.missing = note;
    }
  }

  void add_command(Step& step) const {
    if (step.kind != StepKind::failure) return;
    const auto& [run, proofs, recipe, knows_trunk] = facts_of_(step.run);
    step.command =
        commands_for(*step.test, std::nullopt, {run.producer, recipe ? run.id : RunId{}, recipe}, 1).reproduce;
  }

  const FactsOfRun& facts_of_;
  std::string job_;
  Advice advice_;
};

}  // namespace

Advice advise(const CommitVerdict& verdict, const FactsOfRun& facts_of) {
  Adviser adviser{facts_of};
  for (const auto& job : verdict.jobs) adviser.add(job);
  for (const auto& job : verdict.missing_jobs) adviser.wait_for(job, "It has not reported", "Wait for it, or start it");
  return adviser.finish(verdict.status, verdict.pr ? "this change" : "this commit");
}

Advice advise(const RunAnswer& answer, const FactsOfRun& facts_of) {
  const auto& run = answer.run;
  const auto status = run.ok ? Status::passed : Status::failed;
  Adviser adviser{facts_of};
  adviser.add({.platform = run.platform,
               .variant = run.variant,
               .job = run.job,
               .runs = {run.id},
               .problems = answer.problems,
               .failures = answer.failures,
               .status = status,
               .left_out = answer.left_out,
               .findings = answer.findings});
  return adviser.finish(status, run.change.trunk ? "this commit" : "this change");
}

}  // namespace deflake::insights
