#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <fmt/core.h>

#include "model/flakes/past_failure.hpp"
#include "model/ids.hpp"
#include "model/projects/settings.hpp"
#include "model/quarantine/decision.hpp"
#include "model/quarantine/listing.hpp"
#include "model/runs/change.hpp"
#include "tests/support/catch.hpp"
#include "util/names.hpp"
#include "util/text.hpp"
#include "util/time.hpp"

// What the rules' tables share. Each test file has a namespace of its own in here, since several compile as one.
namespace deflake::tables {

using namespace std::chrono_literals;

template <class Answer>
struct Row {
  const char* when;
  Answer answer;
  Answer expected;
};

// One CHECK serves all rows, which compiles far faster than one for each.
template <class Answer = std::string>
void check_rows(std::initializer_list<Row<Answer>> rows) {
  for (const auto& row : rows) {
    INFO(row.when);
    CHECK(row.answer == row.expected);
  }
}

inline constexpr TimePoint now{std::chrono::days{20'000}};  // 2024-10-04T00:00:00Z
inline const Settings defaults;
inline const Change trunk{.trunk = true, .branch = "main"};
inline const Change topic{.branch = "topic"};
inline const Change other_topic{.branch = "other"};

// A test failed and passed on retry, in the only run of its commit.
struct PastFlake {
  std::int64_t commit = 1;
  Duration ago{};
  Change change = trunk;
  SignatureId signature = 1_signature;
  Attempts attempts = "FP";
  std::int64_t flakes = 1;
  std::optional<Mismatch> mismatch;
};

inline std::vector<PastFailure> past_failures(const std::vector<PastFlake>& flakes) {
  std::vector<PastFailure> failures;
  failures.reserve(flakes.size());
  for (const auto& flake : flakes) {
    failures.push_back({.failure = {.run = RunId{flake.commit},
                                    .attempts = flake.attempts,
                                    .signature = flake.signature,
                                    .signatures = {flake.signature},
                                    .message = fmt::format("error {}", flake.signature),
                                    .mismatch = flake.mismatch,
                                    .flakes = flake.flakes},
                        .commit_id = CommitId{flake.commit},
                        .commit = fmt::format("c{}", flake.commit),
                        .change = flake.change,
                        .time = now - flake.ago,
                        .passes_on_commit = passes_in(flake.attempts),
                        .failures_on_commit = failures_in(flake.attempts)});
  }
  return failures;
}

// The rest puts answers into words, so that a row can say all of one and a failure shows all of it.

template <class Items, class Show>
std::string show_each(const Items& items, const char* separator, Show show_one) {
  std::vector<std::string> shown;
  shown.reserve(items.size());
  for (const auto& item : items) shown.emplace_back(show_one(item));
  return shown.empty() ? "none" : join(shown, separator);
}

// Numbers, ids or words.
template <class Items>
std::string show_all(const Items& items) {
  return show_each(items, ",", [](const auto& item) { return fmt::format("{}", item); });
}

inline std::string show(const Fact& fact) {
  if (const auto* number = std::get_if<std::int64_t>(&fact)) return std::to_string(*number);
  if (const auto* number = std::get_if<double>(&fact)) return fmt::format("{:.3g}", *number);
  if (const auto* numbers = std::get_if<std::vector<std::int64_t>>(&fact)) return show_all(*numbers);
  if (const auto* words = std::get_if<std::vector<std::string>>(&fact)) return show_all(*words);
  return std::get<std::string>(fact);
}

// "failures=2 passes=1"
inline std::string show(const Evidence& evidence) {
  return show_each(evidence, " ", [](const auto& fact) { return fact.first + "=" + show(fact.second); });
}

// "widen rocm", "enable all"
inline std::string show(const Decision& decision) {
  return fmt::format("{} {}", name_of(decision.action), decision.platform.empty() ? "all" : decision.platform);
}

inline std::string show(const std::vector<Decision>& decisions) {
  return show_each(decisions, ", ", [](const Decision& decision) { return show(decision); });
}

// "widen rocm: Its reason [its=evidence]"
inline std::string show_whole(const Decision& decision) {
  const auto evidence = decision.evidence.empty() ? "" : " [" + show(decision.evidence) + "]";
  return fmt::format("{}: {}{}", show(decision), decision.reason, evidence);
}

// "linux,rocm", "all", "all except win", "none"
inline std::string show(const std::optional<ManualListing>& manual) {
  if (!manual) return "none";
  if (!manual->platforms.empty()) return show_all(manual->platforms);
  return manual->except.empty() ? "all" : "all except " + show_all(manual->except);
}

// "automatic linux", "manual all", both with "and", or "closed"
inline std::string show(const Listing& listing) {
  if (!listing.is_open()) return "closed";
  return join_present({listing.automatic.empty() ? "" : "automatic " + show_all(listing.automatic),
                       listing.manual ? "manual " + show(listing.manual) : ""},
                      " and ");
}

inline ManualListing only(const Platforms& platforms) { return {.platforms = platforms}; }
inline ManualListing all_except(const Platforms& platforms) { return {.except = platforms}; }
inline const ManualListing all_platforms;

}  // namespace deflake::tables
