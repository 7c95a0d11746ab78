#include "client/setup/shell.hpp"

#include "util/regex.hpp"

namespace deflake::client::shell {
namespace {

// As patterns: what a shell takes whole, whatever it holds. The first three are as a pipeline's file has them.
constexpr auto whole_pieces = R"(\$\{\{.*?\}\}|\\".*?\\"|''[^']*''|\$\([^()]*\)|\\.|"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`)";

}  // namespace

bool is_keyword(std::string_view word) { return is_among(word, {"then", "else", "do", "{"}); }

std::string_view first_command(std::string_view script, bool is_folded) {
  const RE2 command{
      fmt::format(R"((?s)^((?:{}|[<>]&|&>|[^\s;&|)#]#*|{})*))", whole_pieces, is_folded ? R"(\s)" : R"([ \t])")};
  auto found = trim(groups<1>(command, script)->front());
  // The line that it would continue on is gone.
  if (found.ends_with(" \\")) found = trim(found.substr(0, found.size() - 1));
  return found;
}

std::string closing_words(std::string_view script) {
  static const RE2 piece{fmt::format(R"re((?s)({}|#[^\n]*|[\n;&|()]|[^\s;&|()"'`]+))re", whole_pieces)};
  static const std::map<std::string, std::string> closers{
      {"then", "fi"}, {"do", "done"}, {"case", "esac"}, {"{", "}"}, {"(", ")"}};
  re2::StringPiece rest{script.data(), script.size()};
  runners::Words open;
  bool begins_command = true;
  for (std::string word; RE2::FindAndConsume(&rest, piece, &word);) {
    const bool counts = begins_command || is_among(word, {"(", ")"});
    if (counts && !open.empty() && (word == open.back() || word == "elif")) {
      open.pop_back();
    } else if (counts && closers.contains(word)) {
      open.push_back(closers.at(word));
    }
    begins_command = is_among(word, {"\n", ";", "&", "|", "(", ")"}) || (begins_command && is_keyword(word));
  }
  std::reverse(open.begin(), open.end());
  return open.empty() ? "" : "; " + join(open, "; ");
}

bool ends_in_text(std::string_view script) {
  static const RE2 document{R"((?:^|[^<])<<-? *['"]?(\w+))"};
  static const RE2 whole{fmt::format(R"((?s){}|(?:^|\s)#[^\n]*)", whole_pieces)};
  std::string commands;
  std::string_view last_word;  // Of the here-document that is open.
  while (!script.empty()) {
    const auto line = take_line(script);
    if (last_word.empty()) {
      commands.append(line).append("\n");
      if (const auto found = groups<1>(document, line)) last_word = found->front();
    } else if (trim(line) == last_word) {
      last_word = {};
    }
  }
  RE2::GlobalReplace(&commands, whole, "");
  return !last_word.empty() || commands.find_first_of("'\"") != std::string::npos;
}

}  // namespace deflake::client::shell
