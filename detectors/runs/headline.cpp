#include "detectors/runs/headline.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

using Lines = std::vector<std::string_view>;
using Span = std::span<const std::string_view>;

constexpr std::size_t most_lines = 24;
constexpr std::size_t short_text = 6;
constexpr std::size_t most_bytes = 2000;

bool is_frame(std::string_view line) {
  // Java, .NET and JavaScript; Python; source excerpts and their carets; Rust's and sanitizers' backtraces.
  static const RE2 frame{
      R"(^\s*(?:at (?:\S+\(.*|.*:\d+\)?$|\S+$|.*\(<anonymous>\)$)|\.\.\. \d+ more|❯ |File ".*", line \d)"
      R"(|>? *\d+ ?\| |\|? *[\^~]+$|#\d+ 0x|\d+: +(?:0x|\S+::)|stack backtrace:|note: run with))"};
  return finds(frame, line);
}

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    if (const auto line = take_line(text); !trim(line).empty()) lines.push_back(line);
  }
  return lines;
}

// From the last line that matches `start`, up to the next that matches `end`.
Span last_section(Span lines, const RE2& start, const RE2& end) {
  const auto first = std::find_if(lines.rbegin(), lines.rend(), [&](auto line) { return finds(start, line); });
  if (first == lines.rend()) return {};
  return {first.base() - 1, std::find_if(first.base(), lines.end(), [&](auto line) { return finds(end, line); })};
}

Lines in_python(Span lines) {
  static const RE2 marked{R"(^E(?:  |$))"};
  static const RE2 traceback{R"(^Traceback \(most recent call last\):)"};
  static const RE2 rule{R"(^[-=_]{5,})"};
  auto end = std::find_if(lines.rbegin(), lines.rend(), [](auto line) { return line.starts_with("E   "); });
  Lines found{std::find_if(end, lines.rend(), [](auto line) { return !finds(marked, line); }).base(), end.base()};
  for (auto& line : found) line.remove_prefix(1);
  if (!found.empty()) return found;
  const auto section = last_section(lines, traceback, rule);
  if (section.empty()) return {};
  return {std::find_if(section.begin() + 1, section.end(), [](auto line) { return !is_space(line[0]); }),
          section.end()};
}

// The first panic is the cause of any others.
Lines in_panic(Span lines) {
  static const RE2 panic{R"(^(?:panic: |fatal error: |thread '.*panicked at|WARNING: DATA RACE))"};
  static const RE2 after{
      R"(^(?:goroutine \d|\[signal |\s*running tests:|note: |stack backtrace:|thread '|(?:Read|Write) at ))"};
  const auto first = std::find_if(lines.begin(), lines.end(), [](auto line) { return finds(panic, line); });
  if (first == lines.end()) return {};
  return {first, std::find_if(first + 1, lines.end(), [](auto line) { return finds(after, line); })};
}

// Go writes a test's errors just like its logs, so they are told by their words; failing that, the last is taken.
Lines in_go(Span lines) {
  static const RE2 testify{R"(^\s+Error: +\t)"};
  static const RE2 after_testify{R"(^\s+(?:Test: +\t|\t?Diff:|[\w.]+\.go:\d+: ))"};
  static const RE2 logged{R"(^\s*(?:\w+: )?[\w.-]+\.go:\d+: )"};
  static const RE2 error{
      R"((?i)_test\.go:\d+: .*(?:\b(?:got|want|wanted|expected|unexpected|mismatch|err|should)\b|error|fail|timed? ?out))"};
  auto section = last_section(lines, testify, after_testify);
  if (!section.empty()) return {section.begin(), section.end()};
  Lines found;
  std::copy_if(lines.begin(), lines.end(), std::back_inserter(found),
               [](auto line) { return finds(logged, line) && finds(error, line); });
  section = last_section(lines, logged, logged);
  return found.empty() ? Lines{section.begin(), section.end()} : found;
}

// Ginkgo dumps an error's whole structure, and only then its text.
Lines in_ginkgo(Span lines) {
  if (lines.size() < 3 || trim(lines.back()) != "occurred") return {};
  return {lines.front(), lines[lines.size() - 2]};
}

// A program's whole output says what went wrong near its end. An exception's text says it first.
Lines in_other_text(Span lines, bool is_output) {
  static const RE2 error{R"((?i)error|fail|assert|exception|fatal|abort|panic|timed? ?out|expected|segmentation)"};
  static const RE2 cause{R"(^\s*Caused by: )"};
  const auto first_frame = std::find_if(lines.begin(), lines.end(), is_frame);
  const auto is_error = [&](auto line) { return finds(error, line); };
  if (is_output && first_frame == lines.end() && lines.size() > short_text) {
    auto first = std::find_if(lines.begin(), lines.end(), is_error);
    return {first == lines.end() ? lines.end() - 3 : first, lines.end()};
  }
  Lines found;
  const auto end = first_frame == lines.begin() ? lines.end() : first_frame;
  std::copy_if(lines.begin(), end, std::back_inserter(found), [](auto line) { return !is_frame(line); });
  // Java wraps the error that matters in others that say little.
  const auto root = std::find_if(lines.rbegin(), lines.rend(), [&](auto line) { return finds(cause, line); });
  if (root != lines.rend() && root.base() > end) {
    found.resize(std::min(found.size(), short_text / 2));
    found.push_back(*root);
  }
  return found;
}

// Such a message only says that there was a failure, or where.
bool says_nothing(std::string_view message) {
  static const RE2 bare{R"((?i)^(?:(?:test )?fail(?:ed|ure)?\.?|error|thread '.*panicked at \S+)?$)"};
  return finds(bare, trim(message));
}

// What only the trace of an error with a message has: its root cause, or the place of one that says nothing more.
std::string_view hint_in(std::string_view trace, std::string_view headline) {
  static const RE2 bare{R"(^(?:[\w.$]*(?:Error|Exception):?|(?:AssertionError: )?assert (?:False|0|None))$)"};
  static const RE2 cause{R"((?ms).*^\s*(Caused by: [^\n]*))"};
  static const RE2 frame{R"((?m)^\s+(at [\w.$<>/]+)\()"};
  static const RE2 source{R"((?ms).*^> +([^\n]*))"};
  auto found =
      contains(trace, "Caused by: ") && !contains(headline, "Caused by: ") ? groups<1>(cause, trace) : std::nullopt;
  if (!found && finds(bare, headline))
    found = contains(trace, "\n>") ? groups<1>(source, trace) : groups<1>(frame, trace);
  return found ? trim(found->front()) : std::string_view{};
}

std::string telling_lines(std::string_view text, bool is_output) {
  const auto lines = lines_of(text);
  if (lines.size() == 1) return std::string{trim(lines.front())};
  Lines found;
  for (const auto find : {in_python, in_ginkgo, in_panic, in_go}) {
    if (found.empty()) found = find(lines);
  }
  if (found.empty()) found = in_other_text(lines, is_output);
  std::erase_if(found, [](auto line) { return trim(line).empty(); });
  found.resize(std::min(found.size(), most_lines));
  for (auto& line : found) line = trim(line);
  return join(found, "\n");
}

}  // namespace

std::string headline_of(std::string_view message, std::string_view trace) {
  const bool from_trace = says_nothing(message) && !trim(trace).empty();
  const auto headline = shorten(telling_lines(from_trace ? trace : message, from_trace), most_bytes);
  return shorten(join_present({headline, hint_in(trace.empty() ? message : trace, headline)}, "\n"), most_bytes);
}

}  // namespace deflake::detectors
