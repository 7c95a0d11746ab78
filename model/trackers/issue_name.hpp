#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace deflake {

// How people name an issue: "#12" or "12", and in Jira "SHOP-12". Within a project its number says all.
struct IssueName {
  std::string key;  // "SHOP", or empty.
  std::int64_t number = 0;

  // `own_key` is that of the project's tracker. A bare number is always the project's.
  bool is_in(std::string_view own_key) const { return key.empty() || key == own_key; }
  std::string text() const;
};

std::optional<IssueName> parse_issue_name(std::string_view text);

// The "SHOP" in the address of a Jira issue, with or without its number. Empty for any other.
std::string issue_key_in(std::string_view url);

}  // namespace deflake
