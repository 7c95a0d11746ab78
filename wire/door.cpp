#include "wire/door.hpp"

#include "util/names.hpp"

namespace deflake::wire {
namespace {

std::string text_or_none(const Json& in, const char* key) {
  return in.contains(key) && in.at(key).is_string() ? in.at(key).get<std::string>() : "";
}

Test referred_test(const Json& in) {
  return {.id = in.at("test_id").is_null() ? TestId{} : in.at("test_id").get<TestId>(),
          .suite = in.at("suite"),
          .name = in.at("name"),
          .file = text_or_none(in, "file"),
          .folder = text_or_none(in, "folder")};
}

}  // namespace

Json findings_json(std::span<const DoorFinding> findings, const Links& links) {
  return array_of(findings, [&](const DoorFinding& finding) {
    return Fields{20, reference_to(finding.test)}
        .add("url", or_null(links.test(finding.test.id)))
        .add("run", or_null(finding.run))
        .add("state", name_of(finding.state))
        .add("blocks", finding.blocks())
        .add("why", name_of(finding.why))
        .add("reason", finding.reason)
        .add("message", finding.message)
        .add("command", finding.command)
        .add("found_on", finding.found_on)
        .add("failures", finding.failures)
        .add("attempts", finding.attempts)
        .add("passes", finding.passes)
        .add("passes_needed", finding.passes_needed)
        .add("trunk_runs", finding.trunk_runs)
        .add("trunk_failures", finding.trunk_failures)
        .take();
  });
}

std::vector<DoorFinding> findings_from(const Json& in) {
  std::vector<DoorFinding> findings;
  for (const auto& one : in) {
    const auto otherwise = one.at("blocks").get<bool>() ? FindingState::standing : FindingState::waived;
    findings.push_back({.test = referred_test(one),
                        .state = from_name<FindingState>(text_or_none(one, "state")).value_or(otherwise),
                        .why = from_name<Suspicion>(text_or_none(one, "why")).value_or(Suspicion::edited),
                        .found_on = one.at("found_on"),
                        .failures = one.at("failures"),
                        .attempts = one.at("attempts"),
                        .passes = one.at("passes"),
                        .passes_needed = one.at("passes_needed"),
                        .trunk_runs = one.at("trunk_runs"),
                        .trunk_failures = one.at("trunk_failures"),
                        .reason = one.at("reason"),
                        .message = one.at("message"),
                        .command = one.at("command")});
  }
  return findings;
}

Json leads_json(const Leads& leads) {
  const auto with_file = [](const Test& test) {
    return Fields{5, reference_to(test)}.add("file", or_null(test.file)).take();
  };
  // A preview's new tests have no ids yet.
  const auto by_name = [&](Test test) { return test.id = {}, with_file(test); };
  return Fields{4}
      .add("knows_trunk", leads.knows_trunk)
      .add("arrived", array_of(leads.arrived, by_name))
      .add("gone", array_of(leads.gone, with_file))
      .add("flaked", array_of(leads.flaked, by_name))
      .take();
}

Leads leads_from(const Json& in) {
  const auto tests_at = [&](const char* key) {
    std::vector<Test> tests;
    for (const auto& one : in.at(key)) tests.push_back(referred_test(one));
    return tests;
  };
  return {in.at("knows_trunk"), tests_at("arrived"), tests_at("gone"), tests_at("flaked")};
}

}  // namespace deflake::wire
