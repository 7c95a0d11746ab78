#include "util/system/windows_commands.hpp"

#include <fmt/core.h>

#include "util/text.hpp"

namespace deflake::windows {
namespace {

// A batch file adds words of its own to the line, which is why this is short of cmd.exe's 8,191.
constexpr std::size_t longest_batch_line = 7'000;
constexpr std::size_t longest_line = 32'000;

bool is_batch_file(std::string_view path) {
  const auto name = to_lower(path);
  return name.ends_with(".bat") || name.ends_with(".cmd");
}

// cmd.exe reads a word twice, the second time where the batch file hands it on, and takes nothing within quotes for an
// operator. So a quote is doubled, which keeps the rest within them.
std::string batch_word(std::string_view word) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains(R"(-_./\:+@)", {&c, 1}); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string{word};
  std::string quoted = "\"";
  std::size_t backslashes = 0;  // The program itself halves those before a quote.
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes, '\\') += '"';
    quoted += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return quoted.append(backslashes, '\\') += '"';
}

}  // namespace

std::optional<std::string> line_for_cmd(const std::vector<std::string>& words) {
  if (is_batch_file(words.front())) {
    std::vector<std::string> quoted;
    quoted.reserve(words.size());
    for (const auto& word : words) quoted.push_back(batch_word(word));
    return fmt::format(R"(/d /e:on /v:off /s /c "{}")", join(quoted, " "));
  }
  if (words.size() < 3 || !equals_ignoring_case(base_name(words.front()), "cmd.exe") ||
      !equals_ignoring_case(words[words.size() - 2], "/c"))
    return std::nullopt;
  const auto switches = std::span{words}.subspan(1, words.size() - 3);
  return fmt::format(R"({} /s /c "{}")", join(switches, " "), words.back());
}

std::optional<std::string> why_unfit(const std::vector<std::string>& words) {
  const auto line = line_for_cmd(words);
  const auto name = quote(base_name(words.front()));
  if (line && line->find_first_of("\r\n") != std::string::npos)
    return fmt::format("cmd.exe cannot hand an argument with a line break to {}", name);
  // It expands a variable even within quotes, and no escape holds on such a line.
  if (line && is_batch_file(words.front()) && std::ranges::count(*line, '%') > 1)
    return fmt::format("cmd.exe would take what stands between two percent signs for a variable, on its way to {}",
                       name);
  const auto size = line ? line->size() : join(words, R"(" ")").size();
  const auto limit = line ? longest_batch_line : longest_line;
  if (size <= limit) return std::nullopt;
  return fmt::format("the command has {} characters, and Windows takes about {} for {}", size, limit, name);
}

}  // namespace deflake::windows
