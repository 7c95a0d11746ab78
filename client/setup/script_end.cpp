#include "client/setup/script_end.hpp"

#include "client/setup/shell.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

// Without the quote that would end it in the pipeline's file, and all after that.
std::string_view up_to_quote(std::string_view script, char quote) {
  static const RE2 in_double{R"((?s)^((?:\\.|[^"\\])*))"};
  static const RE2 in_single{R"((?s)^((?:''|[^'])*))"};
  return groups<1>(quote == '"' ? in_double : in_single, script)->front();
}

void end_script(Lines& copy, const TestStep& step) {
  const auto first = first_line_of_script(copy, step.line);
  const auto depth = (copy.key(first).empty() ? copy.indent(first) : copy.indent_within(first)).size();
  auto end = step.line + 1;
  while (end < copy.end(first) && (trim(copy[end]).empty() || copy.indent(end).size() > depth)) ++end;
  const auto text = join(copy.edited(step.line, end), "\n");
  const auto quote =
      step.script > 0 && contains("'\"", text.substr(step.script - 1, 1)) ? text.substr(step.script - 1, 1) : "";
  const auto rest = std::string_view{text}.substr(step.command);
  const auto command = shell::first_command(quote.empty() ? rest : up_to_quote(rest, quote.front()),
                                            !copy.value(first).starts_with('|'));
  const auto earlier = first == step.line ? "" : join(copy.edited(first + 1, step.line), "\n") + "\n";
  const auto closing = shell::closing_words(earlier + text.substr(step.script, step.command - step.script));
  copy.remove(step.line, end);
  copy.replace(step.line, fmt::format("{}{}{}{}", text.substr(0, step.command), command, closing, quote));
}

}  // namespace

Lines up_to_tests(const Lines& lines, const TestStep& step) {
  auto copy = lines;
  end_script(copy, step);
  for (auto line = first_line_of_script(lines, step.line); lines.parent(line) != Lines::none;
       line = lines.parent(line)) {
    for (const auto other : lines.children(lines.parent(line))) {
      if (other > line && lines.is_item(other) && lines.is_item(line)) copy.remove(other);
    }
  }
  return Lines{copy.text()};
}

}  // namespace deflake::client
