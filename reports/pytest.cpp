#include "reports/pytest.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace deflake::reports {
namespace {

// Takes the digits from the end of `text`.
std::optional<std::int64_t> take_last_number(std::string_view& text) {
  const auto digits = text.substr(text.find_last_not_of("0123456789") + 1);
  text.remove_suffix(digits.size());
  return digits.starts_with('0') ? std::nullopt : parse_integer(digits);
}

}  // namespace

std::string dotted_module(std::string_view path) {
  if (path.ends_with(".py")) path.remove_suffix(3);
  std::string dotted{path};
  std::ranges::replace_if(
      dotted, [](char c) { return c == '/' || c == '\\'; }, '.');
  return dotted;
}

PytestName split_node_id(std::string_view node_id) {
  const auto address = node_id.substr(0, node_id.find('[', node_id.find("::")));  // Parameters may hold "::".
  const auto first = address.find("::");
  if (first == address.npos) return {node_id, {}, node_id};
  const auto last = std::max(first, address.rfind("::"));
  const auto file = address.substr(0, first);
  return {file, dotted_module(file) + replace_all(address.substr(first, last - first), "::", "."),
          node_id.substr(last + 2)};
}

std::optional<Repeat> split_repeat(std::string_view name) {
  if (!name.ends_with(']')) return std::nullopt;
  name.remove_suffix(1);
  const auto count = take_last_number(name);
  if (!count || !name.ends_with('-')) return std::nullopt;
  name.remove_suffix(1);
  const auto index = take_last_number(name);
  if (!index || *index > *count || *count < 2 || name.size() < 2) return std::nullopt;
  const auto rest = name.substr(0, name.size() - 1);
  if (name.ends_with('[')) return Repeat{std::string{rest}, *index, *count};
  if (name.ends_with('-') && contains(rest, "[")) return Repeat{std::string{rest} + "]", *index, *count};
  return std::nullopt;
}

}  // namespace deflake::reports
