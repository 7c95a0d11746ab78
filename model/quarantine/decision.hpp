#pragma once

#include <map>
#include <variant>

#include "model/projects/access.hpp"
#include "model/runs/test.hpp"

namespace deflake {

enum class Action {
  disable,
  widen,
  enable,
  reopen,
  broken,
  ignored,
  held,
  reject,
  merge,
  unmerge,
  void_runs,
  scrub,
  waive,
  diagnose
};
constexpr auto names_of(Action /*unused*/) {
  return std::to_array<std::string_view>({"disable", "widen", "enable", "reopen", "broken", "ignored", "held", "reject",
                                          "merge", "unmerge", "void", "scrub", "waive", "diagnose"});
}

// Named facts behind a decision. The names are part of the API.
using Fact = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<std::string>>;
using Evidence = std::map<std::string, Fact>;

// An entry of the append-only log.
struct Decision {
  Action action = Action::disable;
  std::string platform;  // Empty for all.
  std::string reason;
  Evidence evidence;

  DecisionId id;
  TimePoint time;
  std::optional<QuarantineId> quarantine;
  Test test;
  Actor by;
  std::optional<RunId> run;  // The upload that caused it.
};

template <class T>
std::optional<T> evidence_in(const Decision& decision, const std::string& name) {
  const auto found = decision.evidence.find(name);
  const auto* const value = found == decision.evidence.end() ? nullptr : std::get_if<T>(&found->second);
  return value == nullptr ? std::nullopt : std::optional{*value};
}

// Empty text and absent values filter nothing.
struct DecisionQuery {
  bool newest_first = false;
  std::optional<Action> action;
  std::string platform;        // Also gives those for all platforms.
  std::optional<TestId> test;  // With those that were merged into it.
  std::optional<QuarantineId> quarantine;
};

}  // namespace deflake
