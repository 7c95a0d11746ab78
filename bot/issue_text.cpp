#include "bot/issue_text.hpp"

#include <nlohmann/json.hpp>

#include "detectors/trackers/issue_sync.hpp"
#include "model/pytorch/naming.hpp"
#include "util/json.hpp"
#include "util/regex.hpp"

namespace deflake::bot {
namespace {

constexpr std::string_view several = "DISABLED MULTIPLE";
constexpr std::size_t longest_title = 240;

bool is_about_several(std::string_view title) {
  title = trim(title);
  return consume(title, several) && (title.empty() || title.front() == ' ');
}

// Where the parts that we read lie in a body. What is inside any other code block is only text.
struct Layout {
  std::vector<std::string_view> platform_lines;
  std::vector<std::string_view> platforms;  // What follows the colon on each.
  std::optional<std::string_view> block;    // The lines inside the first code block after its heading.
};

Layout layout_of(std::string_view body) {
  static const RE2 platforms{R"((?i)^\s*platforms:\s*(.*?)\s*$)"};
  // Where there is no such line, one like it must not be passed over, as that would mean all.
  static const RE2 nearly{R"((?i)^[\s*_#-]*platform(?:s|\(s\))?[\s*_]*[:=][\s*_]*(.*?)[\s*_]*$)"};
  static const RE2 list_follows{R"(^\s*([-*+] [^\r\n]*))"};
  std::vector<std::string_view> near_misses;
  const auto value_of = [&](std::string_view value) {
    return value.empty() ? groups<1>(list_follows, body).value_or(std::array{value}).front() : value;
  };
  static const RE2 fence{R"(^ {0,3}(`{3,}|~{3,})([^`]*)$)"};
  Layout layout;
  std::string_view opened;
  bool announced = false;
  const char* block = nullptr;
  while (!body.empty()) {
    const auto line = take_line(body);
    const auto marks = groups<2>(fence, line);
    if (!opened.empty()) {
      if (!marks || !marks->at(0).starts_with(opened) || !trim(marks->at(1)).empty()) continue;
      if (block != nullptr && !layout.block) layout.block = std::string_view{block, line.data()};
      opened = {};
    } else if (marks) {
      opened = marks->at(0);
      if (announced) block = body.data();
    } else if (const auto found = groups<1>(platforms, line)) {
      layout.platform_lines.push_back(line);
      layout.platforms.push_back(value_of(found->front()));
    } else if (const auto near = groups<1>(nearly, line)) {
      near_misses.push_back(value_of(near->front()));
    } else {
      announced |= contains(to_lower(line), "disable the following tests");
    }
  }
  if (layout.platforms.empty()) layout.platforms = std::move(near_misses);
  return layout;
}

// As it is where that reads back and can do nothing. Otherwise a JSON string, with all that could be taken for
// something else escaped.
std::string spelled(const std::string& text, bool is_suite) {
  static const RE2 awkward{R"([@#`<>"\\\pC]|[^\PZ ]|^ | $|  | / |\):|^~~~|^/|^MULTIPLE\b|\b(?:GH|gh)-\d|![0-9])"};
  if (!finds(awkward, text) && (is_suite ? text.find_first_of("()") == text.npos : !text.empty())) return text;
  auto quoted = ascii_json_text(nlohmann::json(text));
  for (const char c : std::string_view{"@#`<>()!"})
    quoted = replace_all(quoted, {&c, 1}, fmt::format("\\u{:04x}", int{c}));
  return replace_all(replace_all(replace_all(quoted, " / ", " \\/ "), " / ", " \\/ "), "  ", " \\u0020");
}

std::string unspelled(std::string_view text) {
  const auto json = text.starts_with('"') ? nlohmann::json::parse(text, nullptr, false) : nlohmann::json{};
  return replace_all(json.is_string() ? json.get<std::string>() : std::string{text}, {"\0", 1}, replacement_character);
}

std::string write_name(const NameInIssue& test) {
  static const RE2 python_class{R"(^[A-Za-z_]\w*$)"};
  const auto& [name, suite] = test;
  const bool in_main = name.starts_with("test_") && finds(python_class, suite);
  return fmt::format("{} ({})", spelled(name, false),
                     spelled(in_main ? std::string{main_module} + suite : suite, true));
}

std::optional<NameInIssue> read_name(std::string_view text) {
  static const RE2 name_and_suite{R"(^\s*(\S.*?)\s+\(([^()]*)\)\s*$)"};
  const auto parts = groups<2>(name_and_suite, text);
  if (!parts) return std::nullopt;
  return detectors::name_in_issues({.suite = unspelled(trim(parts->at(1))), .name = unspelled(parts->at(0))});
}

class Reader {
 public:
  explicit Reader(const std::map<std::string, std::string>& platforms) : platforms_{platforms} {}

  void add_test(const NameInIssue& name, std::string_view platforms) {
    const auto scope = read_scope(platforms);
    if (!scope) return;
    auto& known = claim.tests.try_emplace(name, *scope).first->second.platforms;
    known.empty() || scope->platforms.empty() ? known.clear()
                                              : known.insert(scope->platforms.begin(), scope->platforms.end());
  }

  void add_line(std::string_view line) {
    const auto colon = line.find("):");
    const auto name = read_name(line.substr(0, colon == line.npos ? colon : colon + 1));
    if (name) return add_test(*name, colon == line.npos ? "" : line.substr(colon + 2));
    mistakes.push_back(fmt::format("The line {} is not 'test_name (Suite): platform, platform'", quote(line)));
  }

  Claim claim;
  std::vector<std::string> mistakes;

 private:
  // Nothing at all, or "all", is every platform. A word that is no platform never is.
  std::optional<ManualListing> read_scope(std::string_view text) {
    const auto lowered = to_lower(trim(text));
    std::string_view words = lowered;
    if (words.empty() || words == "all") return ManualListing{};
    const bool except = consume(words, "all except ");
    const auto before = mistakes.size();
    Platforms named;
    for (auto word : split(words, ",")) {
      word = word.substr(std::min(word.find_first_not_of("` "), word.size()));
      word = word.substr(0, word.find_last_not_of("` ") + 1);
      const auto known = platforms_.find(unspelled(word));
      known == platforms_.end() ? reject_platform(word) : static_cast<void>(named.insert(known->second));
    }
    if (named.empty() && mistakes.size() == before) reject_platform(text);
    if (named.empty() || (except && mistakes.size() > before)) return std::nullopt;
    return except ? ManualListing{.except = named} : ManualListing{named};
  }

  void reject_platform(std::string_view word) {
    std::vector<std::string_view> known;
    for (const auto& [name, platform] : platforms_) known.push_back(name);
    const auto meant = likely_meant(word, known);
    mistakes.push_back(fmt::format(
        "{} is no known platform, so it was left out. {}", quote(word),
        meant ? fmt::format("Did you mean {}?", quote(*meant)) : "These are: " + shorten(join(known, ", "), 500)));
  }

  const std::map<std::string, std::string>& platforms_;
};

std::string without_platform_lines(const std::string& body) {
  auto lines = layout_of(body).platform_lines;
  std::ranges::reverse(lines);
  auto rest = body;
  for (const auto line : lines) rest.erase(line.data() - body.data(), line.size());
  return rest.substr(std::min(rest.find_first_not_of("\r\n"), rest.size()));
}

}  // namespace

bool is_our_title(std::string_view title) {
  title = trim(title);
  return title.starts_with("DISABLED ") || title.starts_with("UNSTABLE ");
}

IssueReading read_issue(std::string_view title, std::string_view body,
                        const std::map<std::string, std::string>& platforms) {
  title = trim(title);
  const auto rest = trim(title.substr(std::min<std::size_t>(title.size(), 9)));
  const auto name = read_name(rest);
  const auto layout = layout_of(body);
  Reader reader{platforms};
  if (is_about_several(title)) {
    if (!layout.block) return {{}, {"There is no code block after 'Disable the following tests:'"}};
    for (const auto line : split(*layout.block, "\r\n")) reader.add_line(line);
    if (reader.claim.tests.empty() && reader.mistakes.empty())
      return {{}, {"The list of tests is empty. To enable them all, close the issue"}};
  } else if (is_our_title(title) &&
             (title.starts_with('U') || contains(rest, " / ") || (!name && contains(rest, "/")))) {
    reader.claim = {.job = std::string{rest},
                    .job_state = title.starts_with('U') ? JobState::unstable : JobState::disabled};
  } else if (is_our_title(title) && name) {
    auto lines = layout.platforms;
    std::erase(lines, "");
    reader.add_test(*name, join(lines, ","));
  } else {
    return {{},
            {"The title is none of 'DISABLED test_name (Suite)', 'DISABLED MULTIPLE ...' and 'UNSTABLE workflow / "
             "platform / job'"}};
  }
  return {std::move(reader.claim), std::move(reader.mistakes)};
}

std::string platforms_text(const ManualListing& scope) {
  static const RE2 plain{R"(^[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?$)"};
  std::vector<std::string> words;
  for (const auto& platform : scope.platforms.empty() ? scope.except : scope.platforms)
    words.push_back(finds(plain, platform) && platform != "all" && !platform.starts_with("gh-")
                        ? platform
                        : "`" + spelled(platform, true) + "`");
  if (scope.platforms.empty()) return words.empty() ? "all" : "all except " + join(words, ", ");
  return join(words, ", ");
}

IssueText write_issue(const IssueText& was, const Claim& claim, std::string_view subject) {
  static const RE2 harmless{R"(^[\w ./-]{1,150}$)"};
  const auto& [first, its_scope] = *claim.tests.begin();
  const auto title = "DISABLED " + write_name(first);
  const bool was_several = is_about_several(was.title);
  if (!was_several && claim.tests.size() == 1 && title.size() <= longest_title) {
    const bool keeps_title = is_our_title(was.title) && read_name(trim(was.title).substr(9)) == first;
    return {keeps_title ? was.title : title,
            fmt::format("Platforms: {}\n\n{}", platforms_text(its_scope), without_platform_lines(was.body))};
  }
  std::string lines;
  for (const auto& [name, scope] : claim.tests)
    lines += fmt::format("{}: {}\n", write_name(name), platforms_text(scope));
  if (const auto block = layout_of(was.body).block; block && was_several)
    return {was.title, std::string{was.body}.replace(block->data() - was.body.data(), block->size(), lines)};
  return {was_several ? was.title
                      : fmt::format("{} {}", several, finds(harmless, subject) ? subject : "Tests that flake together"),
          fmt::format("Disable the following tests:\n\n```\n{}```\n\n{}", lines, without_platform_lines(was.body))};
}

}  // namespace deflake::bot
