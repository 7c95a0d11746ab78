#include "detectors/door/suspects.hpp"

#include "detectors/verdicts/retries.hpp"

namespace deflake::detectors {

std::vector<Suspect> find_suspects(std::span<const Test> tests, std::span<const std::optional<Suspicion>> edits,
                                   const RunAnswer& preview, std::span<const Rename> renames, const ClientList& list) {
  const auto& leads = preview.leads.value();
  const auto arrived = names_of_tests(leads.arrived);
  const auto flaked = names_of_tests(leads.flaked);
  TestNames renamed;
  for (const auto& rename : renames) renamed.emplace(rename.to.suite, rename.to.name);
  std::map<TestName, const DoorFinding*> findings;
  for (const auto& finding : preview.findings) findings[{finding.test.suite, finding.test.name}] = &finding;

  std::vector<Suspect> suspects;
  for (std::size_t at = 0; at < tests.size(); ++at) {
    const TestName name{tests[at].suite, tests[at].name};
    Suspect suspect{.test = at, .flaked_in_job = flaked.contains(name)};
    const bool is_added = edits[at] == Suspicion::is_new;
    bool is_touched = edits[at] && !(is_added && renamed.contains(name));
    if (is_touched) suspect.why = is_added ? Suspicion::edited : edits[at].value();
    if (!renamed.contains(name) && (arrived.contains(name) || (is_added && !leads.knows_trunk))) {
      is_touched = true;
      suspect.why = Suspicion::is_new;
      suspect.is_surely_new = is_added;
    }
    if (const auto finding = findings.find(name); finding != findings.end()) {
      if (!finding->second->blocks()) continue;
      suspect.why = finding->second->why;
      suspect.passes_to_clear = finding->second->passes_needed - finding->second->passes;
    } else if ((!is_touched && !suspect.flaked_in_job) ||
               std::ranges::any_of(list.entries, [&](const auto& entry) { return entry.is_for(tests[at]); })) {
      continue;
    }
    suspects.push_back(suspect);
  }
  return suspects;
}

}  // namespace deflake::detectors
