#include "insights/search.hpp"

#include <unicode/unistr.h>

#include "util/regex.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_names = 40;

std::string folded(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return to_lower(text);
  std::string result;
  return icu::UnicodeString::fromUTF8(text).foldCase().toUTF8String(result);
}

// Takes off the colours, times, outcomes and messages that runners and CI systems put around a test's id.
std::string id_in(std::string_view text) {
  static const RE2 colour{R"((?:\x1b|\x{241b})?\[[\d;]+m)"};
  static const RE2 before{
      R"(^(?:\s+|\d{4}-\d\d-\d\dT[\d:.]+Z|\[(?:gw\d+|[ \d]+%|ERROR|WARNING|INFO| *(?:FAILED|RUN|OK) *|chromium|firefox|webkit| *[\d.]+s)\])"
      R"(|(?:FAILED|ERROR|PASSED|RERUN|FAIL|FLAKY|SKIPPED):? |--- (?:FAIL|PASS): |=== RUN |_{3,} |[●✕×✗✘❯✓›] |\d+\) |\d+ - )"
      R"(|(?:\d+/\d+ )?Test +#\d+: |not ok \d+ -? ?|[`'"])+)"};
  static const RE2 after{
      R"((?: - (?:assert\b|[\w.]*(?:Error|Exception|Failed)\b|\S*\.\.\.).*| \.\.\.+[ *].*| +(?:FAILED|PASSED|ERROR|RERUN)\b.*)"
      R"(| \((?:[\d.]+ ?m?s|Failed|Timeout)\)|, where (?:GetParam|TypeParam).*| (?:-- )? ?Time elapsed:.*|:\d+ .*| _{3,}|[`'"])+\s*$)"};
  static const RE2 of_cargo{R"(^test (\S+) \.\.\. .*)"};
  std::string id{text};
  RE2::GlobalReplace(&id, colour, "");
  RE2::Replace(&id, before, "");
  RE2::Replace(&id, of_cargo, "\\1");
  RE2::Replace(&id, after, "");
  return std::string{trim(id)};
}

// A source file stands by its bare name, since a report may have it as a module, or from another folder.
std::vector<std::string> words_in(std::string id) {
  static const RE2 file{
      R"((?:[^\s\[]*[/\\])?([\w.-]+)\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cc|cpp|cxx|rb|php|cs)\b(?::\d+)*)"};
  static const RE2 between{R"(›|\(\))"};
  RE2::GlobalReplace(&id, file, "\\1");
  RE2::GlobalReplace(&id, between, " ");
  const auto pieces = split(id, " :./\\#>()");
  return {pieces.begin(), pieces.end()};
}

std::string longest_ascii_in(std::span<const std::string> words) {
  static const RE2 ascii{R"(([ -~]+))"};
  std::string longest;
  for (const auto& word : words) {
    re2::StringPiece rest{word};
    for (std::string piece; RE2::FindAndConsume(&rest, ascii, &piece);) {
      if (piece.size() >= longest.size()) longest = piece;
    }
  }
  return to_lower(longest);
}

bool ends_with_words(const std::vector<std::string>& all, const std::vector<std::string>& last) {
  return !last.empty() && last.size() <= all.size() && std::equal(last.rbegin(), last.rend(), all.rbegin());
}

bool is_boundary(char c) { return contains(" :./\\#>", {&c, 1}); }

}  // namespace

Search::Search(std::string_view text) {
  static const RE2 number{
      R"((?i)^(?:(?:pr|mr|run|issue|pull request)? ?[#!]?|http\S*/(?:pulls?|merge_requests|issues)/)(\d{1,15})(?:[/#?]\S*)?$)"};
  static const RE2 hash{R"((?i)^(?:commit |http\S*/commits?/)?([0-9a-f]{4,64})$)"};
  text = trim(text);
  if (const auto found = groups<1>(number, text)) number_ = parse_integer(found->front());
  if (const auto found = groups<1>(hash, text)) hash_ = to_lower(found->front());
  auto id = id_in(text);
  if (id.empty()) id = text;
  const auto words = words_in(id);
  whole_ = folded(text);
  id_ = folded(id);
  for (const auto& word : words) words_.push_back(folded(word));
  sieve_ = longest_ascii_in(words);
  if (text.empty()) return;
  names_ = {std::string{text}, id, id.substr(0, id.find(" ("))};
  for (std::size_t at = 1; at < id.size() && names_.size() < most_names; ++at) {
    if (is_boundary(id[at - 1]) && !is_boundary(id[at])) names_.insert(id.substr(at));
  }
}

Closeness Search::closeness_of(const Test& test) const {
  if (whole_.empty()) return Closeness::part;
  const auto name = folded(test.name);
  const auto selector = folded(test.selector);
  if (name == whole_ || name == id_ || selector == id_) return Closeness::exact;
  const auto all = fmt::format("{}::{}\n{}\n{}", folded(test.suite), name, folded(test.file), selector);
  const bool has_words =
      !words_.empty() && std::ranges::all_of(words_, [&](const std::string& word) { return contains(all, word); });
  if (has_words && (id_.starts_with(name + " (") || ends_with_words(words_, words_in(name)))) return Closeness::exact;
  if (name.starts_with(id_)) return Closeness::beginning;
  if (contains(all, whole_) || contains(all, id_)) return Closeness::part;
  return has_words ? Closeness::words : Closeness::none;
}

}  // namespace deflake::insights
