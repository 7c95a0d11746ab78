#include "client/setup/lines.hpp"

#include "util/regex.hpp"

namespace deflake::client {
namespace {

std::array<std::string_view, 2> key_and_value(std::string_view line) {
  static const RE2 parts{R"(^\x{FEFF}?\s*(?:- +)?(?:["']?([\w./][\w./: -]*?)["']?:(?: +|$))?(.*?)(?: +#.*)?\s*$)"};
  return groups<2>(parts, line).value_or(std::array<std::string_view, 2>{});
}

}  // namespace

Lines::Lines(std::string_view text) : ending_{contains(text, "\r\n") ? "\r\n" : "\n"} {
  while (!text.empty()) lines_.emplace_back(take_line(text));
}

std::string_view Lines::key(std::size_t at) const { return at == none ? "" : key_and_value(lines_[at])[0]; }
std::string_view Lines::value(std::size_t at) const { return key_and_value(lines_[at])[1]; }

std::string Lines::indent_within(std::size_t item) const {
  std::string spaces(std::min(lines_[item].find_first_not_of(" -"), indent(item).size() + 4), ' ');
  return spaces;
}

std::size_t Lines::parent(std::size_t at) const {
  for (auto earlier = at; earlier-- > 0;) {
    if (!is_blank(earlier) && depth(earlier) < depth(at)) return earlier;
  }
  return none;
}

std::vector<std::size_t> Lines::children(std::size_t at) const {
  std::vector<std::size_t> found;
  const auto last = end(at);
  for (auto line = at == none ? 0 : at + 1; line < last; line = is_blank(line) ? line + 1 : end(line)) {
    if (!is_blank(line)) found.push_back(line);
  }
  return found;
}

std::size_t Lines::child(std::size_t at, std::string_view name) const {
  const auto all = children(at);
  const auto found = std::ranges::find_if(all, [&](std::size_t line) { return key(line) == name; });
  return found == all.end() ? none : *found;
}

std::size_t Lines::entry_of(std::size_t at, std::initializer_list<std::string_view> keys) const {
  while (at != none && !is_among(key(parent(at)), keys)) at = parent(at);
  return at;
}

std::size_t Lines::end(std::size_t at) const {
  if (at == none) return size();
  auto last = at;
  for (auto line = at + 1; line < size(); ++line) {
    const bool is_within = !trim(lines_[line]).empty() && depth(line) > depth(at);
    if (!is_within && !is_blank(line)) break;
    if (is_within) last = line;
  }
  return last + 1;
}

void Lines::insert(std::size_t before, const std::string& indent, const Words& added) {
  for (const auto& line : added) added_[before].push_back(line.empty() ? "" : indent + line);
}

void Lines::replace(std::size_t at, const std::string& line) {
  removed_.insert(at);
  replaced_[at] = line;
}

void Lines::remove(std::size_t first, std::size_t end) {
  for (auto at = first; at < end; ++at) {
    removed_.insert(at);
    replaced_.erase(at);
  }
}

Lines::Words Lines::marked(std::size_t first, std::size_t end) const {
  Words all;
  for (auto at = first; at <= end; ++at) {
    for (const auto& line : added_.contains(at) ? added_.at(at) : Words{}) all.push_back("+" + line);
    if (at == end) break;
    all.push_back((removed_.contains(at) ? "-" : " ") + lines_[at]);
    if (replaced_.contains(at)) all.push_back("+" + replaced_.at(at));
  }
  return all;
}

Lines::Words Lines::edited(std::size_t first, std::size_t end) const {
  Words kept;
  for (const auto& line : marked(first, end)) {
    if (!line.starts_with('-')) kept.push_back(line.substr(1));
  }
  return kept;
}

std::string Lines::text() const { return join(edited(0, size()), ending_) + ending_; }

Lines::Words Lines::difference(const std::string& path) const {
  constexpr std::ptrdiff_t around = 2;
  const auto all = marked(0, size());
  const auto is_changed = [](const std::string& line) { return !line.starts_with(' '); };
  const auto count = [](auto first, auto end, char absent) {
    return std::count_if(first, end, [&](const std::string& line) { return !line.starts_with(absent); });
  };
  Words shown{lines_.empty() ? "--- /dev/null" : "--- a/" + path, "+++ b/" + path};
  for (auto end = all.begin(); std::any_of(end, all.end(), is_changed);) {
    end = std::find_if(end, all.end(), is_changed);
    const auto first = end - std::min(around, end - all.begin());
    while (std::any_of(end, end + std::min(2 * around + 1, all.end() - end), is_changed)) ++end;
    end += std::min(around, all.end() - end);
    shown.push_back(fmt::format("@@ -{},{} +{},{} @@", count(all.begin(), first, '+') + (lines_.empty() ? 0 : 1),
                                count(first, end, '+'), count(all.begin(), first, '-') + 1, count(first, end, '-')));
    shown.insert(shown.end(), first, end);
  }
  return shown;
}

}  // namespace deflake::client
