#include "service/runs/assessment.hpp"

#include "detectors/trunk/on_trunk.hpp"
#include "detectors/verdicts/conclusion.hpp"
#include "detectors/verdicts/run_health.hpp"
#include "detectors/verdicts/usual_tests.hpp"
#include "model/runs/redaction.hpp"
#include "service/door/findings.hpp"
#include "service/door/renames.hpp"
#include "service/runs/merging.hpp"
#include "service/trackers/issues.hpp"
#include "service/trunk/order.hpp"
#include "service/verdicts/judging.hpp"
#include "service/verdicts/shortfall.hpp"
#include "storage/runs/samples.hpp"

namespace deflake::service {
namespace {

void note_branch(Run& run, Project& project, std::vector<std::string>& warnings) {
  if (!project.first_with_branch && detectors::names_branch(run)) project.first_with_branch = run.id;
  run.change.trunk = detectors::is_on_trunk(run.change, run.by.trusted, project.settings,
                                            static_cast<bool>(project.first_with_branch));
  if (run.change.is_named() || !run.by.trusted) return;
  warnings.push_back(fmt::format(
      "No 'branch' was given, so this run {}. Send branch=NAME, and pr=N for a pull request",
      run.change.trunk ? "counts as trunk" : "is no evidence for any other, as this project names its branches"));
}

void keep_secrets_out(Transaction& db, ReadUpload& upload) {
  if (const auto& patterns = db.project.settings.secret_patterns; !patterns.empty()) {
    const Redactor redactor{patterns};
    detectors::redact_further(upload.texts, redactor);
    for (auto* notes : {&upload.report.problems, &upload.report.warnings}) {
      for (auto& note : *notes) redactor.redact(note);
    }
    for (auto& vetted : upload.report.vetting.tests) {
      for (auto* text : {&vetted.message, &vetted.command}) redactor.redact(*text);
    }
  }
  std::set<SignatureId> former;
  for (const auto& [execution, text] : upload.texts)
    former.insert(text.former_signatures.begin(), text.former_signatures.end());
  const auto known = storage::stored_signatures(db, {former.begin(), former.end()});
  detectors::keep_known_signatures(upload.texts, [&](SignatureId id) { return known.contains(id); });
}

// A build cache hands out an old report as if its tests had just run. Returns the fingerprints that are new.
std::vector<Digest> mark_replays(Transaction& db, const Run& run, Report& report, std::vector<std::string>& warnings) {
  auto known = storage::known_fingerprints(db, report.fingerprints);
  std::vector<Digest> added;
  std::vector<bool> seen{false};
  for (const auto& fingerprint : report.fingerprints) {
    seen.push_back(known.contains(fingerprint));
    if (run.by.trusted && known.insert(fingerprint).second) added.push_back(fingerprint);
  }
  const auto replays = std::count(seen.begin(), seen.end(), true);
  if (replays == 0) return added;
  for (auto& execution : report.executions) execution.replayed |= seen[execution.fingerprint];
  warnings.push_back(fmt::format(
      "{} came before with the same timestamp and content, and so is no new evidence. Is it from a build cache?",
      count_of(replays, "report")));
  return added;
}

void name_flakes(Transaction& db, Assessment& found) {
  const auto& [flaky, doubtful] = std::tie(found.flakes.flaky, found.flakes.doubtful);
  auto tests = storage::find_tests(db, {flaky.begin(), flaky.end()}, found.tests);
  if (!doubtful.empty()) {
    const auto others = doubtful.size() > 1 ? " and " + count_of(std::ssize(doubtful) - 1, "other test") : "";
    found.answer.warnings.push_back(fmt::format(
        "{}{} passed and failed on this commit in different jobs or parallel legs. That excuses and disables nothing, "
        "as they may be different configurations: give each one its own 'variant'",
        quote(tests.at(*doubtful.begin()).name), others));
  }
  for (auto& [id, test] : tests) found.answer.flaky.push_back(std::move(test));
}

void judge_run(Transaction& db, Assessment& found) {
  const auto& run = found.answer.run;
  auto& failures = found.results.failures;
  auto streaks =
      run.change.mainline.empty() ? streaks_of_failed(db, run.platform, failures) : detectors::TrunkStreaks{};
  for (auto& failure : failures) failure.broken = detectors::is_broken(streaks, failure);
  if (run.change.trunk) found.trunk = follow_trunk(db, run, found.results);
  for (const auto& streak : found.trunk.changed) streaks[{streak.test, streak.variant}] = streak;
  for (const auto& streak : found.trunk.ended) streaks.erase({streak.test, streak.variant});

  const auto tests = storage::find_tests(db, tests_that_failed(failures), found.tests);
  auto judgements = judge_failures(db, run, failures, tests, streaks, found.renames);
  found.answer.failures.reserve(failures.size());
  for (std::size_t index = 0; index < failures.size(); ++index) {
    auto particulars = std::move(failures[index].particulars);  // An answer does not show them.
    found.answer.failures.push_back({tests.at(failures[index].test), failures[index], std::move(judgements[index])});
    failures[index].particulars = std::move(particulars);
  }
}

}  // namespace

Assessment assess(Transaction& db, ReadUpload& upload, bool reshaped) {
  const auto& settings = db.project.settings;
  auto& report = upload.report;
  keep_secrets_out(db, upload);
  Assessment found{{.run = upload.run, .totals = report.totals, .warnings = report.warnings}};
  auto& answer = found.answer;
  auto& run = answer.run;
  run.id = db.project.last_run.next();
  settings.apply_job_rules(run);
  run.unstable_issue = unstable_issue_of(db, run.job);
  note_branch(run, db.project, answer.warnings);
  found.makes_mainline = find_mainline(db, run) && !reshaped;
  found.tests = storage::identify_tests(db, report.executions, run);
  if (!reshaped) found.respelled = find_respellings(db, report, found.tests);
  found.renames = claimed_renames(db, report, found.tests);
  if (run.change.trunk) {
    auto claims = std::exchange(found.renames, {});
    if (!reshaped) found.renamed_on_trunk = renames_reaching_trunk(db, run, found.tests, std::move(claims));
  }
  if (found.reshapes_history()) return found;

  db.project.last_run = run.id;
  found.commits = place_commit(db, run);
  found.new_fingerprints = mark_replays(db, run, report, answer.warnings);
  const auto trust = run.change.is_known() ? detectors::trust_in(run, report) : detectors::Trust{false, false};
  auto& results = found.results =
      detectors::arrange(run, report.executions, found.tests.ids, upload.texts, trust, settings);
  const bool needs_no_history = run.chose_its_tests() && results.failures.empty();
  const auto earlier =
      needs_no_history ? std::vector<EarlierRun>{} : storage::earlier_runs(db, run, detectors::usual_runs);
  run.tests = results.tests_run;
  run.failed_tests = std::ssize(tests_that_failed(results.failures));
  run.usual_tests = detectors::usual_size(run, earlier);
  found.incidents = find_incidents(db, run, results.failures, earlier, answer.warnings);
  add_reused_names(db, run, results, found.renames);
  found.flakes = search_for_flakes(db, run, results);
  name_flakes(db, found);

  // The windows end with this run. Moving them for good is left to whoever stores it.
  const auto time =
      std::exchange(db.project.time, run.by.trusted ? std::max(db.project.time, run.time) : db.project.time);
  judge_run(db, found);
  if (report.vetting.at_the_door && !run.change.is_mainline()) add_findings(db, report, found);
  db.project.time = time;
  if (run.counts.skipped > 0 && run.counts.skipped == run.counts.total() && !run.partial)
    answer.warnings.emplace_back("Every test was skipped");
  detectors::conclude(answer, report, shortfall_of(db, answer, results.parts, earlier), settings);
  return found;
}

}  // namespace deflake::service
