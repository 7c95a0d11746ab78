#include "model/trackers/issue_name.hpp"

#include <fmt/core.h>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake {

std::string IssueName::text() const { return fmt::format("{}{}{}", key, key.empty() ? '#' : '-', number); }

std::optional<IssueName> parse_issue_name(std::string_view text) {
  static const RE2 name{R"(^(?:#?|([A-Z][A-Z0-9_]+)-)(\d+)$)"};
  const auto parts = groups<2>(name, text);
  const auto number = parts ? parse_integer(parts->at(1)) : std::nullopt;
  if (number.value_or(0) < 1) return std::nullopt;
  return IssueName{std::string{parts->at(0)}, *number};
}

std::string issue_key_in(std::string_view url) {
  static const RE2 address{R"(/browse/([A-Z][A-Z0-9_]+)-\d*$)"};
  const auto found = contains(url, "/browse/") ? groups<1>(address, url) : std::nullopt;
  return found ? std::string{found->front()} : "";
}

}  // namespace deflake
