#include "wire/responses.hpp"

#include "detectors/verdicts/retries.hpp"
#include "model/flakes/flaky_test.hpp"
#include "model/insights/test_details.hpp"
#include "model/projects/project.hpp"
#include "model/pytorch/list.hpp"
#include "model/quarantine/requests.hpp"
#include "model/trackers/outbox.hpp"
#include "model/verdicts/commit_verdict.hpp"
#include "wire/advice.hpp"
#include "wire/causes.hpp"
#include "wire/door.hpp"

namespace deflake::wire {
namespace {

class Writer {
 public:
  explicit Writer(const Links& links) : links_{links} {}

  template <class T>
  Json operator()(const std::vector<T>& items) const {
    return array_of(items, *this);
  }

  template <class T>
  Json operator()(const std::optional<T>& item) const {
    return item ? (*this)(*item) : Json{};
  }

  template <class T>
  Json operator()(const Page<T>& page) const {
    return Fields{2}.add("items", (*this)(page.items)).add("next", or_null(page.next)).take();
  }

  Json operator()(const Test& test) const {
    return {{"id", test.id},
            {"url", links_.test(test.id)},
            {"suite", test.suite},
            {"name", test.name},
            {"file", or_null(test.file)},
            {"selector", or_null(test.selector)},
            {"folder", or_null(test.folder)}};
  }

  Json operator()(const ProjectSummary& project) const {
    return {{"name", project.name},
            {"runs", project.runs},
            {"last_run", or_null(project.last_run)},
            {"disabled", project.disabled},
            {"held", project.held}};
  }

  Json operator()(const Token& token) const {
    return {{"id", token.id},
            {"name", token.name},
            {"project", or_null(token.project)},
            {"role", name_of(token.role)},
            {"created", format_time(token.created)},
            {"by", token.made_by},
            {"revoked", or_null(token.revoked)}};
  }

  Json operator()(const NewToken& made) const { return joined((*this)(made.token), {{"token", made.secret}}); }

  Json operator()(const Sample& sample) const { return {{"message", sample.message}, {"trace", sample.trace}}; }

  Json operator()(const Mismatch& mismatch) const { return mismatch_json(mismatch); }
  Json operator()(const Tolerance& tolerance) const { return tolerance_json(tolerance); }

  Json operator()(const OwnersFile& file) const {
    return {
        {"rules", file.rules}, {"root", or_null(file.root)}, {"warnings", file.warnings}, {"content", file.content}};
  }

  Json operator()(const ImportResult& result) const {
    return {{"changed", result.changed},
            {"unchanged", result.unchanged},
            {"version", result.version},
            {"warnings", result.warnings}};
  }

  Json operator()(const ChannelStatus& status) const {
    const auto& channel = status.channel;
    return {{"name", channel.name},
            {"failing", status.is_failing()},
            {"waiting", status.waiting},
            {"lag_seconds", status.lag.count() / 1000},
            {"paused_until", channel.failures > 0 ? Json(format_time(channel.paused_until)) : Json{}},
            {"last_success", or_null(channel.last_success)},
            {"last_delivery", or_null(status.last_delivery)},
            {"last_error", or_null(channel.last_error)},
            {"last_error_time", or_null(channel.last_error_time)}};
  }

  Json operator()(const TestMessage& message) const {
    return {{"delivered", message.delivered}, {"answer", message.answer}};
  }

  Json operator()(const Progress& progress) const {
    return {{"platform", progress.platform},
            {"passes", progress.passes},
            {"passes_needed", progress.passes_needed},
            {"days_left", or_null(progress.days_left)},
            {"isolated_passes_count", progress.isolated_passes_count},
            {"summary", progress.summary}};
  }

  Json operator()(const HeldQuarantine& held) const {
    auto json = joined({{"id", held.id}}, reference_to(held.test));
    auto& platforms = json["waiting"] = Json::array();
    for (const auto& [platform, hold] : held.platforms) {
      platforms.push_back({{"platform", platform},
                           {"why", name_of(hold.cause)},
                           {"reason", hold.reason},
                           {"since", format_time(hold.since)}});
    }
    return json;
  }

  Json operator()(const LeftOut& left_out) const {
    return array_of(left_out, [](const auto& kind) {
      return Json{{"cause", name_of(kind.first.first)}, {"excused", kind.first.second}, {"failures", kind.second}};
    });
  }

  Json operator()(const JobVerdict& job) const {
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

  Json operator()(const CommitVerdict& verdict) const {
    Json json{{"commit", verdict.commit},          {"pr", or_null(verdict.pr)},
              {"status", name_of(verdict.status)}, {"ok", verdict.status == Status::passed},
              {"trusted", verdict.trusted},        {"missing_jobs", verdict.missing_jobs}};
    if (verdict.advice) json["advice"] = advice_json(*verdict.advice, links_);
    json["jobs"] = (*this)(verdict.jobs);
    return json;
  }

  Json operator()(const Voided& voided) const {
    return {{"runs", voided.runs}, {"dry_run", voided.dry_run}, {"decisions", (*this)(voided.decisions)}};
  }

  Json operator()(const Event& event) const {
    return {{"event", name_of(event.kind)},
            {"time", format_time(event.time)},
            {"project", or_null(event.project)},
            {"by", event.by},
            {"reason", event.reason}};
  }

  Json operator()(const PastFailure& past) const {
    return {{"run", past.failure.run},
            {"time", format_time(past.time)},
            {"commit", past.commit},
            {"platform", past.platform},
            {"variant", or_null(past.failure.variant)},
            {"branch", or_null(past.change.branch)},
            {"pr", or_null(past.change.pr)},
            {"attempts", attempts_json(past.failure.attempts)},
            {"signature", hex(past.failure.signature)},
            {"message", past.failure.message},
            {"mismatch", (*this)(past.failure.mismatch)}};
  }

  Json operator()(const TestDetails& details) const {
    auto json = (*this)(details.test);
    json["quarantine"] = (*this)(details.listing);
    json["patterns"] = (*this)(details.patterns);
    json["flakes"] = (*this)(details.flakes);
    json["tolerance"] = (*this)(details.tolerance);
    json["sample"] = (*this)(details.sample);
    json["owners"] = details.owners;
    json["held"] = (*this)(details.held);
    json["merged_into"] = (*this)(details.successor);
    json["merged_from"] = (*this)(details.predecessors);
    json["diagnoses"] = array_of(details.diagnoses, [](const Diagnosis& one) { return json_of(one); });
    json["trials"] = array_of(details.trials, [](const FixTrial& one) { return json_of(one); });
    return json;
  }

  Json operator()(const FlakyTest& item) const {
    return {{"test_id", item.test},
            {"suite", item.suite},
            {"name", item.name},
            {"platform", item.platform},
            {"flaky_commits", item.flaky_commits},
            {"failures", item.failures},
            {"passes", item.passes},
            {"last_seen", format_time(item.last_seen)},
            {"disabled", item.disabled},
            {"folder", or_null(item.folder)}};
  }

  // Null stands for the platforms that the others do not name.
  static Json terms_json(const Listing& listing) {
    auto all = Json::array();
    if (listing.own_terms.empty() && listing.own_reasons.empty()) return all;
    const auto add = [&](const std::string& platform, const Terms& terms, Excuses excuses) {
      all.push_back({{"platform", or_null(platform)},
                     {"reason", terms.reason},
                     {"until", or_null(terms.until)},
                     {"excuses", name_of(excuses)}});
    };
    auto named = listing.platforms();
    for (const auto& own : listing.own_terms) named.insert(own.first);
    for (const auto& platform : named) add(platform, listing.terms_on(platform), listing.excuses_on(platform));
    if (listing.manual && listing.manual->platforms.empty()) {
      auto usual = listing;
      usual.own_terms.clear();
      add("", usual.usual_terms(), usual.excuses_on(""));
    }
    return all;
  }

  Json operator()(const Listing& listing, const std::string& platform = "") const {
    const auto terms = listing.terms_on(platform);
    Fields json{23};
    json.add("id", listing.id)
        .add("match", name_of(listing.match))
        .add("test_id", or_null(listing.test.id))
        .add("suite", listing.test.suite)
        .add("name", listing.test.name)
        .add("folder", or_null(listing.test.folder))
        .add("file", or_null(listing.test.file))
        .add("open", listing.is_open())
        .add("platforms", listing.platforms())
        .add("except_platforms", listing.except_platforms())
        .add("origin", name_of(listing.origin))
        .add("excuses", name_of(listing.excuses_on(platform)))
        .add("issue", or_null(listing.issue))
        .add("issue_url", or_null(listing.issue_url))
        .add("issue_name", or_null(listing.issue ? listing.issue_name().text() : ""))
        .add("reason", terms.reason)
        .add("since", format_time(listing.since))
        .add("until", or_null(terms.until))
        .add("terms", platform.empty() ? terms_json(listing) : Json::array())
        .add("url", links_.quarantine(listing.id));
    if (listing.owners) json.add("owners", *listing.owners);
    if (listing.progress) json.add("progress", (*this)(*listing.progress)).add("overdue", listing.overdue);
    return json.take();
  }

  Json operator()(const DisableList& list) const {
    return Fields{5}
        .add("items", array_of(list.items, [&](const Listing& listing) { return (*this)(listing, list.platform); }))
        .add("next", nullptr)
        .add("version", list.version)
        .add("stale", list.stale)
        .add("warnings", list.warnings)
        .take();
  }

  Json operator()(const ListChange& change) const {
    return joined((*this)(change.listing), {{"decisions", (*this)(change.decisions)}, {"warnings", change.warnings}});
  }

  Json operator()(const Decision& decision) const {
    auto evidence = Json::object();
    for (const auto& fact : decision.evidence) {
      std::visit([&](const auto& value) { evidence[fact.first] = value; }, fact.second);
    }
    Json json{{"id", decision.id},
              {"time", format_time(decision.time)},
              {"action", name_of(decision.action)},
              {"quarantine", or_null(decision.quarantine)}};
    json.update(reference_to(decision.test));
    json.update({{"platform", or_null(decision.platform)},
                 {"reason", decision.reason},
                 {"until", or_null(evidence_in<std::string>(decision, "until"))},
                 {"by", decision.by.name},
                 {"run", or_null(decision.run)},
                 {"evidence", evidence}});
    return json;
  }

  Json operator()(const Incident& incident) const {
    return {{"id", incident.id},
            {"run", incident.run},
            {"time", format_time(incident.time)},
            {"commit", incident.commit},
            {"platform", incident.platform},
            {"tests", incident.tests},
            {"signature", hex(incident.signature)},
            {"message", incident.message}};
  }

  Json operator()(const JudgedFailure& judged) const {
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

  Json operator()(const ProofNote& note) const {
    return {
        {"proof", name_of(note.proof)}, {"held", note.held}, {"reason", note.reason}, {"remedy", or_null(note.remedy)}};
  }

  Json operator()(const FileTotals& totals) const {
    return {{"file", totals.file}, {"counts", counts_json(totals.counts)}, {"errors", totals.errors}};
  }

  Json operator()(const Run& run) const {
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

  Json verdict_of(const RunAnswer& answer) const {
    return Fields{6}
        .add("ok", static_cast<bool>(answer.run.ok))
        .add("problems", answer.problems)
        .add("failures", (*this)(answer.failures))
        .add("left_out", (*this)(answer.left_out))
        .add("proofs", (*this)(answer.proofs))
        .add("findings", findings_json(answer.findings, links_))
        .take();
  }

  Json operator()(const RunAnswer& answer) const {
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

 private:
  const Links& links_;
};

}  // namespace

template <class T>
std::string to_json(const T& value, const Links& links) {
  return dump(Writer{links}(value));
}

template std::string to_json(const Decision&, const Links&);
template std::string to_json(const OwnersFile&, const Links&);
template std::string to_json(const ImportResult&, const Links&);
template std::string to_json(const Page<ChannelStatus>&, const Links&);
template std::string to_json(const Voided&, const Links&);
template std::string to_json(const Event&, const Links&);
template std::string to_json(const Page<Event>&, const Links&);
template std::string to_json(const Token&, const Links&);
template std::string to_json(const NewToken&, const Links&);
template std::string to_json(const Page<Token>&, const Links&);
template std::string to_json(const Page<ProjectSummary>&, const Links&);
template std::string to_json(const CommitVerdict&, const Links&);
template std::string to_json(const Page<HeldQuarantine>&, const Links&);
template std::string to_json(const TestMessage&, const Links&);
template std::string to_json(const DisableList&, const Links&);
template std::string to_json(const ListChange&, const Links&);
template std::string to_json(const Listing&, const Links&);
template std::string to_json(const Page<Decision>&, const Links&);
template std::string to_json(const Page<FlakyTest>&, const Links&);
template std::string to_json(const Page<Incident>&, const Links&);
template std::string to_json(const Page<Run>&, const Links&);
template std::string to_json(const Page<Test>&, const Links&);
template std::string to_json(const RunAnswer&, const Links&);
template std::string to_json(const TestDetails&, const Links&);

std::string preview_json(const RunAnswer& answer) {
  auto verdict = Writer{{}}.verdict_of(answer);
  for (auto& failure : verdict["failures"]) failure["test_id"] = failure["incident"] = failure["run"] = nullptr;
  for (auto& finding : verdict["findings"]) finding["test_id"] = finding["run"] = nullptr;
  return dump(Fields{5}
                  .add("trusted", answer.run.by.trusted)
                  .add("counts", counts_json(answer.run.counts))
                  .add("verdict", std::move(verdict))
                  .add("warnings", answer.warnings)
                  .add("leads", answer.leads ? leads_json(*answer.leads) : Json{})
                  .take());
}

std::string problem_json(int status, const std::string& title, const std::string& detail) {
  return dump({{"type", "about:blank"}, {"title", title}, {"status", status}, {"detail", detail}});
}

}  // namespace deflake::wire
