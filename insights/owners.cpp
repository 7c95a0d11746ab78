#include "insights/owners.hpp"

#include <utility>

#include "util/regex.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_warnings = 20;

// Up to a comment. A backslash keeps a space or a "#" in its word.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words{""};
  for (std::size_t at = 0; at < line.size() && !(line[at] == '#' && words.back().empty()); ++at) {
    if (is_space(line[at])) {
      if (!words.back().empty()) words.emplace_back();
      continue;
    }
    if (line[at] == '\\' && at + 1 < line.size()) ++at;
    words.back() += line[at];
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::optional<Owners> owners_in(std::span<const std::string> words) {
  static const RE2 owner{R"(^(?:@@?[\pL\pN_][\pL\pN_./\[\]-]*|[^@\s]+@[\pL\pN.-]+)$)"};
  Owners owners;
  for (const auto& word : words) {
    for (const auto name : split(word, ",")) {
      if (!finds(owner, name)) return std::nullopt;
      owners.emplace(name);
    }
  }
  return owners;
}

// As in .gitignore, except that "folder/*" stops at that folder's own files.
std::vector<std::string> segments_of(std::string_view pattern) {
  const auto pieces = split(pattern, "/");
  std::vector<std::string> segments{pieces.begin(), pieces.end()};
  const bool anchored = pattern.starts_with('/') || segments.size() > 1;
  const bool own_files = anchored && pattern.ends_with("/*");
  if (!anchored) segments.insert(segments.begin(), "**");
  if (pattern.ends_with('/')) segments.emplace_back("*");
  if (!own_files) segments.emplace_back("**");
  return segments;
}

bool matches_path(std::span<const std::string> pattern, std::span<const std::string_view> path) {
  std::size_t at = 0;
  std::size_t step = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;  // After the last "**", and how much that has taken.
  while (at < path.size()) {
    if (step < pattern.size() && pattern[step] == "**") {
      retry = {++step, at};
    } else if (step < pattern.size() && matches_glob(pattern[step], path[at])) {
      ++step, ++at;
    } else if (retry) {
      step = retry->first, at = ++retry->second;
    } else {
      return false;
    }
  }
  return std::ranges::all_of(pattern.subspan(step), [](const std::string& segment) { return segment == "**"; });
}

// A leading "/" says that some first folders may lie outside the repository.
std::string path_of(const Test& test) {
  static const RE2 java{R"(^((?:[a-z]\w*\.)+[A-Z]\w*(?:Tests?|IT|Spec|TestCase))(?:\$.*)?$)"};
  static const RE2 python{R"(^((?:\w+\.)*(?:test_\w*|\w*_tests?|tests))(?:\.[A-Z]\w*)*$)"};
  static const RE2 package{R"(^[\w-]+(?:\.[\w-]+)+/[\w./-]+$)"};
  static const RE2 drive{R"(^[A-Za-z]:/)"};
  if (!test.file.empty()) {
    const auto path = replace_all(test.file, "\\", "/");
    return finds(drive, path) ? path.substr(2) : path;
  }
  if (const auto name = groups<1>(python, test.suite)) return replace_all(name->front(), ".", "/") + ".py";
  if (const auto name = groups<1>(java, test.suite))
    return "src/test/java/" + replace_all(name->front(), ".", "/") + ".java";
  if (finds(package, test.suite)) return "/" + test.suite + "/_test.go";
  return test.suite;
}

}  // namespace

CodeOwners::CodeOwners(std::string_view text, std::string_view root) : root_{root} {
  std::string section;
  Owners defaults;
  for (std::size_t number = 1; !text.empty(); ++number) add_line(trim(take_line(text)), number, section, defaults);
  std::ranges::reverse(rules_);
}

void CodeOwners::add_line(std::string_view line, std::size_t number, std::string& section, Owners& defaults) {
  static const RE2 heading{R"(^\^?\[([^\]]+)\](?:\[\d+\])?(\s.*)?$)"};
  const auto head = groups<2>(heading, line);
  const auto words = words_of(head ? head->at(1) : line);
  if (!head && words.empty()) return;
  const auto owners = owners_in(std::span{words}.subspan(head ? 0 : 1));
  const bool is_damaged = contains(join(words, " "), replacement_character);
  if (is_damaged || !owners || (!head && words.front().starts_with('!'))) {
    const auto* const why = is_damaged ? "has bytes that are not UTF-8"
                                       : "is not a path followed by owners such as @team or an e-mail address";
    if (warnings_.size() < most_warnings)
      warnings_.push_back(fmt::format("Line {} is left out: {} {}", number, quote(line), why));
  } else if (head) {
    section = to_lower(head->front());
    defaults = *owners;
  } else {
    rules_.push_back({segments_of(words.front()), owners->empty() ? defaults : *owners, section});
  }
}

Owners CodeOwners::of_path(const std::string& path) const {
  const bool absolute = path.starts_with('/');
  const auto whole = absolute ? path : root_ + "/" + path;
  std::vector<std::string_view> segments;
  for (const auto segment : split(whole, "/")) {
    if (segment == ".." && !segments.empty()) segments.pop_back();
    if (segment != "." && segment != "..") segments.push_back(segment);
  }
  Owners owners;
  std::set<std::string_view> settled;
  for (const auto& rule : rules_) {
    bool matches = false;
    for (std::size_t skipped = 0; skipped < (absolute ? segments.size() : 1) && !matches; ++skipped)
      matches = matches_path(rule.segments, std::span{segments}.subspan(skipped));
    if (matches && settled.insert(rule.section).second) owners.insert(rule.owners.begin(), rule.owners.end());
  }
  return owners;
}

Owners CodeOwners::of(const Test& test) {
  if (rules_.empty()) return {};
  auto path = path_of(test);
  // Some runners give paths from where they started, and others from the repository's root.
  if (root_.empty() && !path.starts_with('/') && !path.starts_with(test.folder + "/"))
    path = join_present({test.folder, path}, "/");
  const auto [found, added] = known_.try_emplace(shorten(path, 1000));
  if (added) found->second = of_path(found->first);
  return found->second;
}

Owners CodeOwners::all() const {
  Owners owners;
  for (const auto& rule : rules_) owners.insert(rule.owners.begin(), rule.owners.end());
  return owners;
}

bool is_owned_by(const Owners& owners, std::string_view wanted) {
  if (wanted.empty() || (wanted == "none" && owners.empty())) return true;
  consume(wanted, "@");
  return std::ranges::any_of(owners, [&](std::string_view owner) {
    consume(owner, "@");
    return equals_ignoring_case(owner, wanted);
  });
}

}  // namespace deflake::insights
