#include "service/door/findings.hpp"

#include "detectors/door/repeats.hpp"
#include "detectors/runs/signature.hpp"
#include "service/door/naming.hpp"
#include "service/door/pasts.hpp"
#include "storage/door/renames.hpp"

namespace deflake::service {
namespace {

SignatureId error_of(const std::string& message) { return detectors::signature_of(message).id; }

// Those whose tests ran, under the name that each has in this run.
std::map<TestId, DoorFinding> findings_to_answer_for(Transaction& db, const Assessment& found) {
  const auto& run = found.answer.run;
  auto open = detectors::open_findings(storage::findings_of_change(db, run.change), run);
  for (const auto& [test, was] : found.renames) {
    if (open.contains(was)) open.try_emplace(test, open.at(was));
  }
  std::erase_if(open, [&](const auto& entry) {
    return std::ranges::none_of(found.results.parts,
                                [&](const RunPart& part) { return has_test(part.ran, entry.first); });
  });
  return open;
}

}  // namespace

void add_findings(Transaction& db, const Report& report, Assessment& found) {
  auto& answer = found.answer;
  const auto& settings = db.project.settings;
  const auto open = findings_to_answer_for(db, found);
  TestSet ids;
  for (const auto& [test, finding] : open) ids.push_back(test);
  std::map<TestId, const VettedTest*> vetted;
  const TestsByName tests_of_run{report, found.tests, !report.vetting.tests.empty()};
  for (const auto& one : report.vetting.tests) {
    const auto id = tests_of_run.find(one.test);
    if (!id || (!open.contains(id) && detectors::weigh_repeats(one, settings) != detectors::Vetted::flaky)) continue;
    vetted[id] = &one;
    ids.push_back(id);
  }
  ids = as_set(std::move(ids));
  Pasts pasts{db, answer.run, ids, found.renames};
  for (const auto& [id, test] : storage::find_tests(db, ids, found.tests)) {
    const auto* const repeats = vetted.contains(id) ? vetted.at(id) : nullptr;
    const auto* const earlier = open.contains(id) ? &open.at(id) : nullptr;
    auto message = repeats == nullptr ? "" : repeats->message;
    if (message.empty() && earlier != nullptr) message = earlier->message;
    auto finding =
        detectors::judge_at_the_door(answer.run, repeats, earlier, pasts.of(test, error_of(message)), settings);
    answer.findings.emplace_back(std::move(finding).value()).test = test;
  }
  std::stable_partition(answer.findings.begin(), answer.findings.end(), std::mem_fn(&DoorFinding::blocks));
}

std::vector<DoorFinding> findings_now(Transaction& db, const Run& run) {
  auto findings = storage::findings_of_run(db, run);
  TestSet ids;
  for (const auto& finding : findings) ids.push_back(finding.test.id);
  const auto renames = storage::renames_of_run(db, run.id);
  const Pasts pasts{db, run, as_set(std::move(ids)), renames};
  const auto past = storage::findings_of_change(db, run.change);
  // One that only carries what a void run found has lost its ground.
  std::erase_if(findings, [&](const DoorFinding& finding) {
    const auto id = finding.test.id;
    return finding.state == FindingState::standing && std::ranges::none_of(past, [&](const auto& earlier) {
             const auto its = earlier.finding.test.id;
             return earlier.finding.state == FindingState::found && earlier.finding.found_on == finding.found_on &&
                    (its == id || (renames.contains(id) && its == renames.at(id)));
           });
  });
  for (auto& finding : findings) {
    if (finding.blocks())
      detectors::lift_if_excused(finding, pasts.excuses_of(finding.test, error_of(finding.message)));
  }
  return findings;
}

}  // namespace deflake::service
