#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/trackers/issue.hpp"
#include "util/text.hpp"

namespace deflake {

// "a b:linux,mac c:-rocm" has a everywhere, b on two platforms, and c on all except one.
inline Claim claim_from(std::string_view text) {
  Claim claim;
  for (auto line : split(text, " ")) {
    const auto name = line.substr(0, line.find(':'));
    auto& scope = claim.tests[{std::string{name}, ""}];
    line.remove_prefix(name.size());
    auto& named = consume(line, ":-") ? scope.except : scope.platforms;
    for (const auto platform : split(line, ":,")) named.emplace(platform);
  }
  return claim;
}

// "none", or "open" or "closed" and a claim.
inline std::optional<IssueState> state_from(std::string_view text) {
  const bool open = consume(text, "open");
  if (!open && !consume(text, "closed")) return std::nullopt;
  return IssueState{open, claim_from(text)};
}

inline std::string text_of(const Claim& claim) {
  std::string text;
  for (const auto& [name, scope] : claim.tests) {
    const auto platforms = scope.except.empty() ? join(scope.platforms, ",") : "-" + join(scope.except, ",");
    text = join_present({text, join_present({name.first, platforms}, ":")}, " ");
  }
  return text;
}

inline std::string text_of(const std::optional<IssueState>& state) {
  return state ? join_present({state->open ? "open" : "closed", text_of(state->claim)}, " ") : "none";
}

}  // namespace deflake
