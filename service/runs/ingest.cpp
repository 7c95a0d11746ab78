#include "service/runs/ingest.hpp"

#include "detectors/projects/project_time.hpp"
#include "insights/harm.hpp"
#include "service/causes/recipes.hpp"
#include "service/causes/trials.hpp"
#include "service/door/leads.hpp"
#include "service/door/renames.hpp"
#include "service/pytorch/imported.hpp"
#include "service/quarantine/presence.hpp"
#include "service/quarantine/track_records.hpp"
#include "service/runs/assessment.hpp"
#include "service/runs/merging.hpp"
#include "storage/door/findings.hpp"
#include "storage/door/renames.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/run_parts.hpp"
#include "storage/runs/samples.hpp"
#include "storage/trunk/branches.hpp"
#include "storage/trunk/trunk.hpp"
#include "util/parallel.hpp"

namespace deflake::service {
namespace {

// Such an upload takes about as long to store as a commit does, so it may share one.
constexpr std::size_t quick_results = 2000;
constexpr std::size_t quick_failures = 20;

Result<RunAnswer> answer_again(Transaction& db, const storage::EarlierDelivery& earlier, bool keyed) {
  if (!earlier.same_content) {
    return fail(Errc::invalid,
                "This Idempotency-Key belongs to run {}, which had other content or parameters. "
                "Send a new key for each execution",
                earlier.run);
  }
  if (earlier.expired)
    return fail(Errc::invalid, "This upload repeats run {}, which has since expired. It was not counted again",
                earlier.run);
  auto answer = storage::load_answer(db, earlier.run).value();
  answer.repeated = true;
  if (answer.voided) answer.warnings.push_back(fmt::format("Run {} is void: {}", earlier.run, answer.voided->reason));
  answer.warnings.push_back(fmt::format(
      "This upload repeats run {} and was not counted again. If the tests really ran again, send {}", earlier.run,
      keyed ? "a new Idempotency-Key" : "an Idempotency-Key header, or another attempt or time"));
  return answer;
}

// The texts of a run's failures, and how they came about, in the form in which they are stored.
struct PackedFailures {
  std::vector<std::string> particulars;
  std::vector<storage::NewSample> samples;
  storage::SurplusSamples surplus;
  std::optional<storage::PackedRecipe> recipe;
};

PackedFailures pack_failures(Transaction& db, const Assessment& found, const detectors::FailureTexts& texts) {
  const auto& results = found.results;
  PackedFailures packed{std::vector<std::string>(results.failures.size())};
  if (found.answer.run.by.trusted) packed.samples.resize(results.failures.size());
  for_each_in_parallel(results.failures.size(), [&](std::size_t index) {
    const auto& last = *results.last_failures[index];
    packed.particulars[index] = storage::pack_particulars(results.failures[index]);
    if (packed.samples.empty()) return;
    const auto& clean = texts.at(&last).redacted;
    packed.samples[index] = clean ? storage::pack_sample(results.failures[index], clean->message, clean->trace)
                                  : storage::pack_sample(results.failures[index], last.message, last.trace);
  });
  packed.surplus = storage::find_surplus_samples(db, packed.samples);
  return packed;
}

void reshape_history(Transaction& db, const Assessment& found) {
  const auto& run = found.answer.run;
  storage::save_tests(db, found.tests);
  if (found.makes_mainline) storage::make_mainline(db, run.change.mainline);
  const Author author{rules, std::max(db.project.time, run.time), run.id};
  follow_respellings(db, found.respelled, author);
  follow_renames(db, found.renamed_on_trunk, author);
}

void store_run(Transaction& db, const ReadUpload& upload, const Assessment& found, const PackedFailures& packed) {
  const auto& run = found.answer.run;
  for (const auto& commit : found.commits) storage::save_commit(db, commit);
  storage::save_tests(db, found.tests);
  storage::insert_run(db, found.answer, upload.delivery);
  storage::insert_run_parts(db, run, found.results.parts);
  storage::insert_fingerprints(db, found.new_fingerprints, run.id);
  storage::store_signatures(db, found.results.signatures);
  storage::insert_failures(db, run, found.answer.failures, packed.particulars);
  storage::store_samples(db, run.id, packed.samples, packed.surplus);
  if (packed.recipe) storage::insert_recipe(db, run.id, *packed.recipe);
  storage::insert_findings(db, run, found.answer.findings);
  storage::insert_renames(db, run.id, found.renames);
  save_flakes(db, run, found.flakes);
  save_incidents(db, run, found.incidents);
}

// What a trusted run means for trunk and for the list.
void decide(Transaction& db, const Report& report, const Assessment& found) {
  const auto& run = found.answer.run;
  const bool new_day = detectors::advance_time(db.project, run.time, run.received);
  storage::note_report(db, run);
  storage::add_to_days(db, insights::totals_of(found.answer), 1);
  note_presence(db, run, found.results.tests, new_day);
  report_ignored_listings(db, run, report, found.tests.ids);
  if (run.change.trunk) storage::add_trunk_tests(db, run.platform, found.results.tests);
  save_trunk(db, found.trunk, by_rules(db, run));
  if (!run.change.mainline.empty()) return;  // The list is trunk's.
  list_flaky_tests(db, run.platform, found.flakes.gained, by_rules(db, run));
  update_track_records(db, run, found.results, found.flakes.gained);
  update_imported_records(db, run, report, found.tests.ids, found.results);
  follow_proofs(db, run, found.results);
}

// Only the writing holds up other projects.
Result<RunAnswer> record(Transaction& db, ReadUpload& upload, bool keyed, Assessment& found) {
  const auto last_decision = db.project.last_decision;
  std::optional<Result<RunAnswer>> repeat;
  PackedFailures packed;
  const auto think = [&](bool reshaped) {
    if (const auto earlier = storage::find_delivery(db, upload.delivery))
      return void(repeat = answer_again(db, *earlier, keyed));
    found = assess(db, upload, reshaped);
    packed = pack_failures(db, found, upload.texts);
    packed.recipe = recipe_to_keep(upload.report, found, db.project.settings);
  };
  db.read_aside([&] { think(false); });
  if (repeat) return std::move(*repeat);
  if (found.reshapes_history()) {
    reshape_history(db, found);
    think(true);
  }
  store_run(db, upload, found, packed);
  if (found.answer.run.by.trusted) decide(db, upload.report, found);
  if (db.project.last_decision > last_decision)
    found.answer.decisions = storage::decisions_of_run(db, found.answer.run.id);
  return std::move(found.answer);
}

// A lasting branch takes in what its changes have brought, so it has no door, though trunk's client looks for renames.
Assessment assess_for_preview(Transaction& db, ReadUpload& upload, bool reshaped = false) {
  auto found = assess(db, upload, reshaped);
  const auto& change = found.answer.run.change;
  if (upload.report.vetting.at_the_door && !found.reshapes_history() && (change.trunk || !change.is_mainline()))
    found.answer.leads = leads_of(db, found);
  return found;
}

}  // namespace

Result<RunAnswer> ingest(const Service& service, const Call& call, Upload upload) {
  const bool keyed = !upload.idempotency_key.empty();
  auto read = read_upload(service, call, std::move(upload));
  if (!read) return fail(read.error());
  const bool is_quick = read->report.executions.size() <= quick_results && read->texts.size() <= quick_failures;
  Assessment found;  // Here, so that it is freed after the turn at writing.
  return write_project<RunAnswer>(
      service, call, Missing::create, [&](Transaction& db) { return record(db, *read, keyed, found); },
      is_quick ? storage::Access::write_together : storage::Access::write);
}

Result<RunAnswer> preview(const Service& service, const Call& call, Upload upload) {
  auto read = read_upload(service, call, std::move(upload));
  if (!read) return fail(read.error());
  auto found = read_project<Assessment>(service, call, [&](Transaction& db) { return assess_for_preview(db, *read); });
  if (found && !found->reshapes_history()) return std::move(found->answer);
  if (auto settings = service.configured_settings(call.project); !found && settings.always_disable.empty()) {
    Transaction db{service.database, storage::Access::read};
    db.project.settings = std::move(settings);
    return assess_for_preview(db, *read).answer;
  }
  // What the upload would change first is changed, and never committed.
  Transaction db{service.database, storage::Access::write, call.project};
  if (auto opened = open_to_write(db, service, call, Missing::create); !opened) return fail(opened.error());
  found = assess_for_preview(db, *read);
  if (!found->reshapes_history()) return std::move(found->answer);
  reshape_history(db, *found);
  return assess_for_preview(db, *read, true).answer;
}

}  // namespace deflake::service
