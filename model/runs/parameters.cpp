#include "model/runs/parameters.hpp"

#include "model/ids.hpp"
#include "model/runs/platform.hpp"
#include "model/trackers/issue_name.hpp"

namespace deflake {
namespace {

// Runs of different code under one such "commit" would make every regression look like a flake.
bool is_placeholder(std::string_view commit) {
  constexpr std::array words{"head", "null", "none", "nil", "undefined", "unknown"};
  return commit.find_first_of("$%{<") == 0 || std::ranges::count(words, to_lower(commit)) > 0;
}

}  // namespace

std::string_view ParameterReader::raw(std::string_view name) const {
  const auto found = parameters_.find(name);
  return found == parameters_.end() ? std::string_view{} : trim(found->second);
}

void ParameterReader::reject(std::string_view name, std::string_view expected) {
  if (!error_)
    error_ = Error{Errc::malformed, fmt::format("'{}' must be {}, not {}", name, expected, quote(raw(name)))};
}

std::string ParameterReader::text(std::string_view name, std::size_t max_size) {
  const auto value = raw(name);
  if (value.size() > max_size) reject(name, fmt::format("at most {} bytes long", max_size));
  if (!is_plain_text(value)) reject(name, "UTF-8 text without control characters");
  return std::string{value};
}

std::string ParameterReader::platform(std::string_view name) {
  const auto platform = normalise_platform(raw(name));
  if (!platform && !raw(name).empty()) reject(name, "one platform's name, of up to 100 bytes and without a comma");
  return platform.value_or("");
}

std::string ParameterReader::commit(std::string_view name) {
  auto value = text(name, 200);
  if (is_placeholder(value)) reject(name, "the id of a commit, as `git rev-parse HEAD` prints it");
  return std::ranges::all_of(value, is_hex_digit) ? to_lower(value) : value;
}

std::optional<bool> ParameterReader::yes_or_no(std::string_view name) {
  const auto value = parse_boolean(raw(name));
  if (!value && !raw(name).empty()) reject(name, "true or false");
  return value;
}

std::optional<std::int64_t> ParameterReader::integer(std::string_view name, std::int64_t minimum,
                                                     std::int64_t maximum) {
  if (raw(name).empty()) return std::nullopt;
  const auto value = parse_integer(raw(name));
  if (value && *value >= minimum && *value <= maximum) return value;
  reject(name, maximum == no_maximum ? fmt::format("a whole number of {} or more", minimum)
                                     : fmt::format("a whole number from {} to {}", minimum, maximum));
  return std::nullopt;
}

std::optional<TimePoint> ParameterReader::time(std::string_view name) {
  if (raw(name).empty()) return std::nullopt;
  const auto value = parse_time(raw(name));
  if (!value) reject(name, "a time such as 2025-01-31T14:30:00Z");
  return value;
}

std::optional<std::int64_t> ParameterReader::version(std::string_view name) {
  auto value = raw(name);
  if (value.empty()) return std::nullopt;
  consume(value, "W/");
  if (value.size() > 2 && value.front() == '"' && value.back() == '"') value = value.substr(1, value.size() - 2);
  const auto version = parse_integer(value);
  if (version && *version >= 0) return version;
  reject(name, "a version of the disable list, as its ETag gives it");
  return std::nullopt;
}

std::vector<std::int64_t> ParameterReader::issues(std::string_view name, std::string_view own_key) {
  std::vector<std::int64_t> numbers;
  for (const auto piece : split(raw(name), ", #")) {
    const auto issue = parse_issue_name(piece);
    if (!issue) reject(name, "issue numbers such as 12,34");
    if (issue && issue->is_in(own_key)) numbers.push_back(issue->number);
  }
  return numbers;
}

}  // namespace deflake
