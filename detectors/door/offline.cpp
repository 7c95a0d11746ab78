#include "detectors/door/offline.hpp"

#include "detectors/door/findings.hpp"
#include "detectors/verdicts/retries.hpp"

namespace deflake::detectors {
namespace {

bool is_listed(const Test& test, const Vetting& vetting, const ClientList& list) {
  const auto rename = std::ranges::find_if(
      vetting.renames, [&](const Rename& one) { return one.to.suite == test.suite && one.to.name == test.name; });
  return std::ranges::any_of(list.entries, [&](const ClientList::Entry& entry) {
    return entry.is_for(test) || (rename != vetting.renames.end() && entry.listing.test.id == rename->from.id);
  });
}

Leads leads_of(const RunAnswer& answer, const Report& report, const TestNames& ran, const ClientList& list,
               const std::optional<RanTests>& usual) {
  Leads leads{.knows_trunk = usual.has_value()};
  TestNames known;
  for (const auto& test : usual.value_or(RanTests{})) known.emplace(test[0], test[1]);
  for (const auto& test : list.tests({})) {
    known.emplace(test.suite, test.name);
    if (!ran.contains({test.suite, test.name})) leads.gone.push_back(test);
  }
  for (const auto& name : ran) {
    if (usual && !known.contains(name)) leads.arrived.push_back({{}, name.first, name.second});
  }
  for (const auto& [test, failure, judgement] : answer.failures) {
    if (failure.flakiness == Flakiness::flaky && !failure.is_machines_fault() && !is_listed(test, report.vetting, list))
      leads.flaked.push_back(test);
  }
  return leads;
}

}  // namespace

void pass_door_offline(RunAnswer& answer, const Report& report, const ClientList& list,
                       const std::optional<RanTests>& usual, std::span<const DoorFinding> open) {
  const auto& vetting = report.vetting;
  TestNames ran;
  for (const auto& test : report.executions) {
    if (test.outcome != Outcome::skipped) ran.insert(name_of_test(test));
  }
  answer.leads = leads_of(answer, report, ran, list, usual);
  std::ranges::copy(vetting.warnings, std::back_inserter(answer.warnings));
  std::map<TestName, std::pair<const VettedTest*, const DoorFinding*>> tests;
  for (const auto& vetted : vetting.tests) tests[{vetted.test.suite, vetted.test.name}].first = &vetted;
  for (const auto& finding : open) tests[{finding.test.suite, finding.test.name}].second = &finding;
  for (const auto& [name, known] : tests) {
    const Test test{{}, name.first, name.second};
    const TestPast past{.was_flaky = is_listed(test, vetting, list)};
    auto finding = judge_at_the_door(answer.run, known.first, known.second, past, list.settings);
    if (finding && ran.contains(name)) answer.findings.emplace_back(std::move(*finding)).test = test;
  }
}

}  // namespace deflake::detectors
