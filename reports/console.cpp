#include "reports/console.hpp"

#include "util/regex.hpp"

namespace deflake::reports {

std::string without_escapes(std::string_view text) {
  // pytest writes ESC into XML as "#x1B", and a terminal's copy may show it as "^[" or "␛".
  static const RE2 escape{
      R"(\x1B\[[0-?]*[ -/]*[@-~]|\x1B[\]_][^\x07\x1B\n]*(?:\x07|\x1B\\)|\x1B\(B|(?:#x1B|\^\[|␛)\[[\d;]*m)"};
  std::string plain{text};
  if (contains(text, "\x1B") || contains(text, "[0") || contains(text, "[3")) RE2::GlobalReplace(&plain, escape, "");
  return plain;
}

void check_for_python_crash(std::string_view line, Builder& out) {
  static const RE2 crash{
      R"(Fatal Python error: |^ImportError while loading conftest|^ERROR: (?:usage:|file or directory not found))"
      R"(|(?:Segmentation fault|Aborted|Bus error|Illegal instruction) +\(core dumped\)|^(?:Killed|Segmentation fault)$)"};
  if (finds(crash, line)) out.problem("A run in this log died", line);
}

std::string plain_log(std::string_view text) {
  // In turn: the job and step of `gh run view --log`, a date and time or a time alone, and GitLab's stream number.
  static const RE2 timestamp{
      R"((?:[^\t]*\t[^\t]*\t\x{FEFF}?)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?)"
      R"((?: \d\d[OE][ +]| |$)(?:##\[error\])?)"};
  // Docker Compose's service, and BuildKit's step and time.
  static const RE2 container{R"([\w.-]+[-_]\d+ +\|(?: |$)|#\d+ \d+\.\d+(?: |$))"};
  // A web page turns spaces into no-break ones, and an old editor ends lines with a return alone.
  auto unescaped = replace_all(without_escapes(text), "\u00A0", " ");
  if (!contains(unescaped, "\n")) std::ranges::replace(unescaped, '\r', '\n');
  std::vector<std::string_view> lines;
  bool quoted = true;
  for (std::string_view rest = unescaped; !rest.empty();) {
    auto line = take_line(rest);
    re2::StringPiece piece{line.data(), line.size()};
    if (contains(line, ":")) RE2::Consume(&piece, timestamp);
    if (contains(line, "|") || contains(line, "#")) RE2::Consume(&piece, container);
    line = {piece.data(), piece.size()};
    line = line.substr(line.rfind('\r') + 1);  // A terminal shows only what was written last.
    quoted &= line.empty() || line.starts_with('>');
    lines.push_back(line);
  }
  for (auto& line : lines) {
    if (quoted && consume(line, ">")) consume(line, " ");
  }
  return join(lines, "\n");
}

Summary::Summary(std::string_view text) {
  static const RE2 item{R"(^(?:(\d{1,12}) ([a-z ]+)|([a-z ]+)=(\d{1,12}))$)"};
  for (const auto piece : split(text, ",")) {
    const auto found = groups<4>(item, piece);
    if (!found) continue;
    const auto [number, word, key, value] = *found;
    numbers_[std::string{word.empty() ? key : word}] = parse_integer(word.empty() ? value : number).value_or(0);
  }
}

std::int64_t Summary::sum(std::initializer_list<std::string_view> words) const {
  std::int64_t total = 0;
  for (const auto word : words) {
    if (const auto found = numbers_.find(word); found != numbers_.end()) total += found->second;
  }
  return total;
}

}  // namespace deflake::reports
