#include "reports/namesakes.hpp"

#include <set>

#include "reports/builder.hpp"

namespace deflake::reports {

std::uint32_t source_of(std::string_view text) { return static_cast<std::uint32_t>(digest_of(text).low); }

void separate_namesakes(Report& report, std::string_view advice) {
  auto& executions = report.executions;
  NameSet failed_names;
  std::map<TestKey, std::set<std::uint32_t>> never_passed;
  for (const auto& execution : executions) {
    if (execution.outcome != Outcome::failed) continue;
    failed_names.insert(execution.name);
    auto& sources = never_passed[key_of(execution)];
    if (execution.source != any_source) sources.insert(execution.source);
  }
  const auto find_failed = [&](const Execution& execution) {
    const bool possible = execution.outcome == Outcome::passed && failed_names.contains(execution.name);
    return possible ? never_passed.find(key_of(execution)) : never_passed.end();
  };
  if (never_passed.empty()) return;
  for (const auto& execution : executions) {
    const auto found = find_failed(execution);
    if (found == never_passed.end()) continue;
    execution.source == any_source ? found->second.clear() : static_cast<void>(found->second.erase(execution.source));
  }

  std::set<TestKey> namesakes;
  std::erase_if(executions, [&](const Execution& execution) {
    const auto found = find_failed(execution);
    if (found == never_passed.end() || found->second.empty()) return false;
    namesakes.insert(found->first);
    return true;
  });
  if (namesakes.empty()) return;
  const auto others = namesakes.size() > 1 ? " and " + count_of(std::ssize(namesakes) - 1, "other name") : "";
  add_note(report.warnings,
           fmt::format("{}{} both passed and failed, but may be different tests, so that is no flake. {}",
                       quote(std::get<0>(*namesakes.begin())), others, advice));
}

}  // namespace deflake::reports
