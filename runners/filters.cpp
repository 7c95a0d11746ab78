#include "runners/filters.hpp"

namespace deflake::runners {

std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) {
    if (special.find(c) != special.npos) out += '\\';
    out += c;
  }
  return out;
}

std::string regex_literal(std::string_view text) { return escaped(text, R"(\^$.|?*+()[]{})"); }

std::string as_path(const std::string& path) { return path.starts_with('-') ? "./" + path : path; }

std::string join_tests(std::span<const Test> tests, std::string (*item)(const Test&), std::string_view separator) {
  std::set<std::string> items;
  for (const auto& test : tests) items.insert(item(test));
  items.erase("");
  return join(items, separator);
}

std::string lines_of_tests(std::span<const Test> tests, std::string (*item)(const Test&)) {
  const auto lines = join_tests(tests, item, "\n");
  return lines.empty() ? "" : lines + "\n";
}

std::vector<Test> plainly_named(std::span<const Test> tests) {
  std::vector<Test> plain{tests.begin(), tests.end()};
  std::erase_if(plain, [](const Test& test) { return std::ranges::any_of(test.suite + test.name, is_control); });
  return plain;
}

Result<std::string> as_argument(std::string_view runner, std::string filter, std::size_t limit) {
  if (filter.size() <= limit) return filter;
  return fail(
      Errc::invalid,
      "Naming these tests takes {} bytes, and {} takes at most {} in one argument. Mute listed tests instead of "
      "skipping them, or shard the suite into projects",
      filter.size(), runner, limit);
}

}  // namespace deflake::runners
