#include "client/setup/script_end.hpp"

#include "util/regex.hpp"

namespace deflake::client {
namespace {

// As patterns: what a shell takes whole, whatever it holds. The first three are as a pipeline's file has them.
constexpr auto whole_pieces = R"(\$\{\{.*?\}\}|\\".*?\\"|''[^']*''|\$\([^()]*\)|\\.|"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`)";

// The first command of these, with its arguments and redirections.
std::string_view first_command(std::string_view script, bool is_folded) {
  const RE2 command{
      fmt::format(R"((?s)^((?:{}|[<>]&|&>|[^\s;&|)#]#*|{})*))", whole_pieces, is_folded ? R"(\s)" : R"([ \t])")};
  auto found = trim(groups<1>(command, script)->front());
  // The line that it would continue on is gone.
  if (found.ends_with(" \\")) found = trim(found.substr(0, found.size() - 1));
  return found;
}

// What ends each loop, condition and group that is open after these commands, as in "; fi; done".
std::string closing_words(std::string_view script) {
  static const RE2 piece{fmt::format(R"re((?s)({}|#[^\n]*|[\n;&|()]|[^\s;&|()"'`]+))re", whole_pieces)};
  static const std::map<std::string, std::string> closers{
      {"then", "fi"}, {"do", "done"}, {"case", "esac"}, {"{", "}"}, {"(", ")"}};
  re2::StringPiece rest{script.data(), script.size()};
  Lines::Words open;
  bool begins_command = true;
  for (std::string word; RE2::FindAndConsume(&rest, piece, &word);) {
    const bool counts = begins_command || is_among(word, {"(", ")"});
    if (counts && !open.empty() && (word == open.back() || word == "elif")) {
      open.pop_back();
    } else if (counts && closers.contains(word)) {
      open.push_back(closers.at(word));
    }
    begins_command = is_among(word, {"\n", ";", "&", "|", "(", ")"}) || (begins_command && is_shell_keyword(word));
  }
  std::reverse(open.begin(), open.end());
  return open.empty() ? "" : "; " + join(open, "; ");
}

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
  const auto command =
      first_command(quote.empty() ? rest : up_to_quote(rest, quote.front()), !copy.value(first).starts_with('|'));
  const auto earlier = first == step.line ? "" : join(copy.edited(first + 1, step.line), "\n") + "\n";
  const auto closing = closing_words(earlier + text.substr(step.script, step.command - step.script));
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
