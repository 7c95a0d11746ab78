#include "detectors/verdicts/retries.hpp"
#include "wire/advice.hpp"
#include "wire/door.hpp"
#include "wire/writer.hpp"

namespace deflake::wire {

Json Writer::operator()(const LeftOut& left_out) const {
  return array_of(left_out, [](const auto& kind) {
    return Json{{"cause", name_of(kind.first.first)}, {"excused", kind.first.second}, {"failures", kind.second}};
  });
}

Json Writer::operator()(const JobVerdict& job) const {
  Json json{{"platform", job.platform},
            {"variant", or_null(job.variant)},
            {"job", or_null(job.job)},
            {"status", name_of(job.status)},
            {"shards", job.shards == 0 ? Json{} : Json(job.shards)},
            {"missing_shards", job.missing_shards},
            {"unstable_issue", or_null(job.unstable_issue)},
            {"runs", job.runs},
            {"problems", job.problems},
            {"left_out", (*this)(job.left_out)}};
  json["findings"] = findings_json(job.findings, links_);
  json["failures"] = (*this)(job.failures);
  return json;
}

Json Writer::operator()(const CommitVerdict& verdict) const {
  Json json{{"commit", verdict.commit},          {"pr", or_null(verdict.pr)},
            {"status", name_of(verdict.status)}, {"ok", verdict.status == Status::passed},
            {"trusted", verdict.trusted},        {"missing_jobs", verdict.missing_jobs}};
  if (verdict.advice) json["advice"] = advice_json(*verdict.advice, links_);
  json["jobs"] = (*this)(verdict.jobs);
  return json;
}

Json Writer::operator()(const JudgedFailure& judged) const {
  const auto& [test, failure, judgement] = judged;
  return Fields{19, reference_to(test)}
      .add("cause", name_of(judgement.cause))
      .add("excused", judgement.excused)
      .add("reason", judgement.reason)
      .add("attempts_to_settle", or_null(judgement.attempts_to_settle))
      .add("missing_proof", judgement.missing ? Json(name_of(*judgement.missing)) : Json{})
      .add("passed_only_alone", detectors::passed_only_alone(failure))
      .add("url", or_null(links_.test(test.id)))
      .add("run", failure.run)
      .add("variant", or_null(failure.variant))
      .add("attempts", attempts_json(failure.attempts))
      .add("signature", hex(failure.signature))
      .add("message", failure.message)
      .add("mismatch", (*this)(failure.mismatch))
      .add("infrastructure", or_null(failure.infrastructure))
      .add("incident", or_null(failure.incident))
      .take();
}

Json Writer::operator()(const ProofNote& note) const {
  return {
      {"proof", name_of(note.proof)}, {"held", note.held}, {"reason", note.reason}, {"remedy", or_null(note.remedy)}};
}

Json Writer::operator()(const FileTotals& totals) const {
  return {{"file", totals.file}, {"counts", counts_json(totals.counts)}, {"errors", totals.errors}};
}

Json Writer::operator()(const Run& run) const {
  return {{"id", run.id},
          {"url", links_.run(run.id)},
          {"commit", run.commit},
          {"platform", run.platform},
          {"variant", or_null(run.variant)},
          {"trunk", run.change.trunk},
          {"branch", or_null(run.change.branch)},
          {"pr", or_null(run.change.pr)},
          {"head", or_null(run.head)},
          {"base", or_null(run.base)},
          {"target", or_null(run.change.target)},
          {"folder", or_null(run.folder)},
          {"job", or_null(run.job)},
          {"ci_run", or_null(run.ci_run)},
          {"attempt", or_null(run.attempt)},
          {"log_url", or_null(run.log_url)},
          {"shard", or_null(run.shards == 0 ? "" : fmt::format("{}/{}", run.shard, run.shards))},
          {"partial", run.partial},
          {"isolated", run.isolated},
          {"fixes", run.fixes},
          {"merged_pr", or_null(run.merged_pr)},
          {"exit_code", or_null(run.exit_code)},
          {"finished", or_null(run.finished)},
          {"explained", or_null(run.explained)},
          {"list_version", or_null(run.list_version)},
          {"list_mode", name_of(run.list_mode)},
          {"time", format_time(run.time)},
          {"by", run.by.name},
          {"trusted", run.by.trusted},
          {"voided", run.voided.has_value()},
          {"unstable_issue", or_null(run.unstable_issue)},
          {"counts", counts_json(run.counts)},
          {"duration", static_cast<double>(run.duration_ms) / 1000},
          {"verdict", {{"ok", static_cast<bool>(run.ok)}}}};
}

Json Writer::verdict_of(const RunAnswer& answer) const {
  return Fields{6}
      .add("ok", static_cast<bool>(answer.run.ok))
      .add("problems", answer.problems)
      .add("failures", (*this)(answer.failures))
      .add("left_out", (*this)(answer.left_out))
      .add("proofs", (*this)(answer.proofs))
      .add("findings", findings_json(answer.findings, links_))
      .take();
}

Json Writer::operator()(const RunAnswer& answer) const {
  auto json = (*this)(answer.run);
  json.update({{"voided_by", (*this)(answer.voided)},
               {"totals", nullptr},
               {"flaky", nullptr},
               {"decisions", nullptr},
               {"warnings", answer.warnings}});
  if (answer.advice) json["advice"] = advice_json(*answer.advice, links_);
  json["verdict"] = verdict_of(answer);
  json["totals"] = (*this)(answer.totals);
  json["flaky"] = array_of(answer.flaky, reference_to);
  json["decisions"] = (*this)(answer.decisions);
  return json;
}

}  // namespace deflake::wire
