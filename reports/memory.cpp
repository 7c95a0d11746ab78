#include "reports/memory.hpp"

#include "util/text.hpp"

namespace deflake::reports {
namespace {

// What pugixml spends on a node and on an attribute, simdjson on a token, and our readers on a line.
constexpr std::size_t element_cost = 64;
constexpr std::size_t attribute_cost = 40;
constexpr std::size_t token_cost = 20;
constexpr std::size_t line_cost = 16;

constexpr std::size_t structure_per_limit_byte = 3;
constexpr std::size_t most_structure_per_byte = element_cost / 2;
constexpr std::size_t copies = 4;  // The text, its repaired form, and the results taken from it.
constexpr std::size_t worth_counting = std::size_t{8} << 20;

std::size_t structure_of_xml(std::string_view text) {
  std::size_t cost = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '\n') cost += line_cost;
    if (text[at] == '<' && text[at + 1] != '/') cost += element_cost;
    if (text[at] == '>' && !is_space(text[at + 1]) && text[at + 1] != '<') cost += element_cost;
    if (text[at] == '=' && (text[at + 1] == '"' || text[at + 1] == '\'')) cost += attribute_cost;
  }
  return cost;
}

std::size_t structure_of(std::string_view text) {
  const auto content = trim(text);
  if (content.starts_with('<')) return structure_of_xml(text);
  if (!content.starts_with('{') && !content.starts_with('[')) return line_cost * std::ranges::count(text, '\n');
  const auto starts_token = [](char c) { return c == ',' || c == ':' || c == '[' || c == '{'; };
  return token_cost * std::ranges::count_if(text, starts_token);
}

}  // namespace

Result<void> reserve_to_read(std::string_view text, const ReadOptions& options) {
  const auto allowed = options.limits.upload_bytes * structure_per_limit_byte;
  const bool small = text.size() <= worth_counting && text.size() * most_structure_per_byte <= allowed;
  const auto structure = small ? text.size() * most_structure_per_byte / 2 : structure_of(text);
  if (structure > allowed) {
    return fail(Errc::too_large,
                "it has more elements, values or lines than one upload may. Split it into several reports");
  }
  options.reserve(structure + text.size() * copies);
  return {};
}

}  // namespace deflake::reports
