#include "detectors/verdicts/offline.hpp"

#include "detectors/door/offline.hpp"
#include "detectors/flakes/comparing.hpp"
#include "detectors/runs/results.hpp"
#include "detectors/runs/signature.hpp"
#include "detectors/trunk/mainline.hpp"
#include "detectors/trunk/on_trunk.hpp"
#include "detectors/verdicts/conclusion.hpp"
#include "detectors/verdicts/verdict.hpp"
#include "model/runs/folder.hpp"

namespace deflake::detectors {
namespace {

const FlakeProfile* flake_in(const ClientList::Entry& entry, const Test& test) {
  if (entry.listing.match == Match::exact) return &entry.flake;
  for (const auto& known : entry.tests) {
    if (known.suite == test.suite && known.name == test.name && entry.flakes.contains(known.id))
      return &entry.flakes.at(known.id);
  }
  return nullptr;
}

Judgement judge_by_list(const Run& run, const Test& test, const Failure& failure, const ClientList& list, TestId was) {
  FailureFacts facts{.run = run, .failure = failure, .never_disable = list.settings.protects(test)};
  for (const auto& entry : list.entries) {
    const auto& listing = entry.listing;
    if (!entry.is_for(test) && !(was && listing.test.id == was)) continue;
    // Only the server can tell an older branch from a new test under the old name.
    const bool is_former =
        listing.match == Match::exact && (listing.test.suite != test.suite || listing.test.name != test.name);
    if (is_former && listing.test.id != was) continue;
    facts.listings.push_back(listing);
    const auto* const flake = flake_in(entry, test);
    if (flake == nullptr) continue;
    // The list knows how tests flake on trunk, and nowhere else.
    const bool applies =
        list.signature_version == signature_version && mainline_of(run.change, {}, list.settings).empty();
    facts.flake = applies ? *flake : FlakeProfile{.has_flaked_here = flake->has_flaked_here};
  }
  return judge(facts, list.settings);
}

TestId renamed_from(const Report& report, const Execution& test) {
  for (const auto& [from, to] : report.vetting.renames) {
    if (to.suite == test.suite && to.name == test.name && to.folder == test.folder) return from.id;
  }
  return {};
}

// Ids that hold within this report alone.
std::vector<TestId> number_tests(const Report& report) {
  std::map<std::array<std::string_view, 3>, TestId> numbers;
  std::vector<TestId> ids;
  ids.reserve(report.executions.size());
  for (const auto& test : report.executions)
    ids.push_back(numbers.try_emplace({test.suite, test.name, test.folder}, std::ssize(numbers) + 1).first->second);
  return ids;
}

RanTests tests_where(const Report& report, bool skipped) {
  RanTests tests;
  for (const auto& test : report.executions) {
    if ((test.outcome == Outcome::skipped) != skipped) continue;
    tests.insert({std::string{test.suite}, std::string{test.name}, join_present({test.folder, test.variant}, " ")});
  }
  return tests;
}

Shortfall shortfall_of(const RunAnswer& answer, const Report& report, const ClientList& list,
                       const std::optional<RanTests>& usual) {
  using History = Shortfall::History;
  const auto check = check_needed(answer.run, answer.failures);
  if (check != Check::all && !(check == Check::skipped && usual)) return {};
  if (!usual) return {list.stale || list.usual_tests > 0 ? History::out_of_reach : History::too_short};
  Shortfall shortfall{History::known};
  const auto ran = tests_that_ran(report);
  const auto skipped = check == Check::skipped ? tests_where(report, true) : RanTests{};
  FailedParents parents;
  parents.add(answer.failures);
  for (const auto& test : *usual) {
    if (ran.contains(test) || parents.has(test[0], test[1]) || (check == Check::skipped && !skipped.contains(test)))
      continue;
    ++shortfall.missing;
    if (shortfall.examples.size() < examples_of_missing_tests) shortfall.examples.push_back({{}, test[0], test[1]});
  }
  return shortfall;
}

}  // namespace

RanTests tests_that_ran(const Report& report) { return tests_where(report, false); }

RunAnswer judge_offline(const Run& run, const Report& report, const ClientList& list,
                        const std::optional<RanTests>& usual, std::span<const DoorFinding> open) {
  RunAnswer answer{.run = run, .warnings = report.warnings};
  auto& judged = answer.run;
  judged.change.trunk = is_on_trunk(run.change, true, list.settings);
  judged.counts = report.counts;
  judged.unnamed_failures = report.unnamed_failures;
  judged.usual_tests = run.chose_its_tests() ? 0 : list.usual_tests;
  auto texts = read_failure_texts(report);
  keep_known_signatures(texts, [&](SignatureId id) {
    return std::ranges::any_of(list.entries, [&](const auto& entry) { return entry.flake.signatures.contains(id); });
  });
  auto results = arrange(judged, report.executions, number_tests(report), texts, {}, list.settings);
  judged.tests = results.tests_run;
  for (std::size_t index = 0; index < results.failures.size(); ++index) {
    auto& failure = results.failures[index];
    apply(find_flakes({{.attempts = failure.attempts}}).at({}), failure);
    const auto& last = *results.last_failures[index];
    const Test test{failure.test, std::string{last.suite},           std::string{last.name}, std::string{last.file},
                    "",           folder_at(run.folder, last.folder)};
    answer.failures.push_back({test, failure, judge_by_list(judged, test, failure, list, renamed_from(report, last))});
  }
  if (report.vetting.at_the_door) pass_door_offline(answer, report, list, usual, open);
  // It tells tests apart by their ids.
  conclude(answer, report, shortfall_of(answer, report, list, usual), list.settings);
  for (auto& failure : answer.failures) failure.test.id = {};
  return answer;
}

}  // namespace deflake::detectors
