#include "detectors/door/definitions.hpp"

#include <memory>

#include "model/runs/folder.hpp"
#include "util/regex.hpp"

namespace deflake::detectors {
namespace {

struct Language {
  std::string_view endings;
  // Each captures a name. Where `definition` captures two, the first is that of a group around it.
  std::shared_ptr<RE2> definition;
  std::shared_ptr<RE2> group;
  std::string_view long_quote;  // It opens a string whose lines need not be indented.
  bool has_titles = false;
  bool nests_by_indentation = false;
  bool names_its_file = true;  // The file's stem is part of its tests' names.
};

std::shared_ptr<RE2> compiled(const std::string& pattern) { return std::make_shared<RE2>(pattern); }

// A call such as it('adds', or test.each([1, 2])('adds %i'.
std::shared_ptr<RE2> titled_call(std::string_view functions) {
  return compiled(fmt::format(R"(^\s*(?:{})(?:\(.*\))?\(\s*('(?:\\.|[^'])*'|"(?:\\.|[^"])*"|`[^`]*`))", functions));
}

// The same in Ruby, which needs no brackets.
std::shared_ptr<RE2> titled_statement(std::string_view methods) {
  return compiled(fmt::format(R"(^\s*(?:{})[ (]\s*('(?:\\.|[^'])*'|"(?:\\.|[^"])*"))", methods));
}

const Language* language_of(std::string_view path) {
  static const std::vector<Language> languages{
      {"py", compiled(R"(^\s*(?:async\s+)?def\s+([\pL\w]+))"), compiled(R"(^\s*class\s+([\pL\w]+))"), R"(""")", false,
       true},
      {"go", compiled(R"(^func\s+(?:\([^)]*\)\s*)?([\pL\w]+))"), nullptr, "`", false, false, false},
      {"rs", compiled(R"((?:^|\s)fn\s+([\pL\w]+))"), compiled(R"(^\s*(?:pub\s+)?mod\s+(\w+)\s*\{)")},
      {"java kt groovy scala", compiled(R"((?:^|\s)(?:void|fun|def)\s+([\pL\w]+|`[^`]+`|"[^"]+")\s*\()"),
       compiled(R"(^\s*(?:[@\w]+\s+)*(?:class|object)\s+(\w+))"), R"(""")"},
      {"cpp cc cxx cu mm h hpp",
       compiled(R"(^\s*(?:(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*|)"
                R"((?:DOCTEST_|CATCH_)?(?:TEST_CASE(?:_METHOD|_FIXTURE)?|SCENARIO)\s*\(\s*(?:[\w:<>]+\s*,\s*)?))"
                R"((\w+|"(?:\\.|[^"])*"))"),
       nullptr, "", false, false, false},
      {"cs", compiled(R"((?:^|\s)(?:void|Task)\s+([\pL\w]+)\s*\()"), compiled(R"(^\s*(?:\w+\s+)*class\s+(\w+))"),
       R"(""")"},
      {"php", compiled(R"((?:^|\s)function\s+([\pL\w]+)\s*\()"), compiled(R"(^\s*(?:\w+\s+)*class\s+(\w+))")},
      {"rb", titled_statement("it|specify|example|scenario"),
       titled_statement(R"((?:RSpec\.)?(?:describe|context|feature))"), "", true},
      {"js jsx cjs mjs ts tsx cts mts", titled_call(R"((?:it|test)(?:\.(?:only|skip|each|for|concurrent|fail\w*))*)"),
       titled_call(R"((?:test\.)?(?:describe|suite)(?:\.\w+)*)"), "`", true}};
  const auto name = base_name(path);
  const auto ending = contains(name, ".") ? name.substr(name.rfind('.') + 1) : "";
  for (const auto& language : languages) {
    if (std::ranges::count(split(language.endings, " "), ending) > 0) return &language;
  }
  return nullptr;
}

std::string plain_name(std::string_view written) {
  static const RE2 filled_in{R"(%[a-z#]|[$#]\{[^}]*\}|\$[\w.]+)"};
  static const RE2 escape{R"(\\(.))"};
  if (written.size() < 2 || !contains("'\"`", written.substr(0, 1))) return std::string{written};
  std::string title{trim(written.substr(1, written.size() - 2))};
  RE2::GlobalReplace(&title, filled_in, "*");
  RE2::GlobalReplace(&title, escape, "\\1");
  return title;
}

class Outliner {
 public:
  Outliner(const Language* language, std::string_view text) : language_{language} {
    consume(text, "\xEF\xBB\xBF");
    while (!text.empty()) lines_.push_back(take_line(text));
  }

  Outline outline() {
    Outline outline;
    std::vector<std::pair<std::string, std::size_t>> around;  // Each with the line after its last.
    std::size_t done = 0;
    for (std::size_t at = 0; language_ != nullptr && at < lines_.size(); ++at) {
      std::erase_if(around, [&](const auto& group) { return group.second <= at; });
      if (const auto found = names_in(lines_[at])) {
        const auto first = std::max(first_decorator(at), done);
        outline.rest += text_of(done, first);
        done = end_of(at);
        auto& definition = outline.definitions.emplace_back(definition_at(first, at, done, *found));
        for (const auto& group : around) definition.within.push_back(group.first);
        at = done - 1;
      } else if (const auto group = language_->group ? groups<1>(*language_->group, lines_[at]) : std::nullopt) {
        around.emplace_back(plain_name(group->front()), end_of(at));
      }
    }
    outline.rest += text_of(done, lines_.size());
    return outline;
  }

 private:
  static std::size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t"); }
  static bool closes(std::string_view text) {
    return text == "end" || (!text.empty() && contains(")]}", text.substr(0, 1)));
  }

  std::optional<std::array<std::string_view, 2>> names_in(std::string_view line) const {
    const auto& pattern = *language_->definition;
    if (pattern.NumberOfCapturingGroups() == 2) return groups<2>(pattern, line);
    const auto name = groups<1>(pattern, line);
    return name ? std::optional{std::array{name->front(), std::string_view{}}} : std::nullopt;
  }

  std::string text_of(std::size_t first, std::size_t end) const {
    std::string text;
    for (const auto line : std::span{lines_}.subspan(first, end - first)) {
      if (!trim(line).empty()) text.append(trim(line)).append("\n");
    }
    return text;
  }

  Definition definition_at(std::size_t first, std::size_t at, std::size_t end,
                           const std::array<std::string_view, 2>& names) const {
    const auto name = names[1].empty() ? names[0] : names[1];
    const auto line = lines_[at];
    const auto before = line.substr(0, (names[0].empty() ? name : names[0]).data() - line.data());
    const auto after = line.substr(name.data() + name.size() - line.data());
    Definition definition{
        plain_name(name),
        {},
        fmt::format("{}{}{}\n{}", text_of(first, at), trim(before), trim(after), text_of(at + 1, end))};
    definition.is_title = language_->has_titles || (name.starts_with('"') && !language_->names_its_file);
    if (language_->nests_by_indentation) definition.body += nesting_of(at, end);
    if (!names[1].empty() && !names[0].empty()) definition.within.emplace_back(names[0]);
    return definition;
  }

  // For each line, how many of the indentations among them are less than its own.
  std::string nesting_of(std::size_t first, std::size_t end) const {
    std::vector<std::size_t> indents;
    for (const auto line : std::span{lines_}.subspan(first, end - first)) {
      if (!trim(line).empty()) indents.push_back(indent_of(line));
    }
    const std::set<std::size_t> distinct{indents.begin(), indents.end()};
    std::string nesting;
    for (const auto indent : indents) nesting += std::to_string(std::distance(distinct.begin(), distinct.find(indent)));
    return nesting;
  }

  std::size_t first_decorator(std::size_t at) const {
    const auto indent = indent_of(lines_[at]);
    auto first = at;
    bool is_inside = false;  // A decorator of several lines.
    while (at-- > 0) {
      const auto text = trim(lines_[at]);
      if (indent_of(lines_[at]) > indent && (is_inside || !text.empty())) continue;
      if (indent_of(lines_[at]) != indent) break;
      is_inside = text.starts_with(')') || text.starts_with("})");
      if (is_inside) continue;
      if (!text.starts_with('@') && !text.starts_with("#[") && !(text.starts_with('[') && text.ends_with(']'))) break;
      first = at;
    }
    return first;
  }

  // The line after the last of the block that opens here.
  std::size_t end_of(std::size_t first) const {
    const auto indent = indent_of(lines_[first]);
    auto last = first;
    bool in_string = toggles_string(lines_[first]);
    for (auto at = first + 1; at < lines_.size(); ++at) {
      const auto text = trim(lines_[at]);
      const bool is_inside = in_string || indent_of(lines_[at]) > indent;
      const bool is_remark = text.starts_with("//") || (text.starts_with('#') && !text.starts_with("#["));
      if (text.empty() || (is_remark && !is_inside)) continue;
      if (!is_inside && (indent_of(lines_[at]) < indent || !(closes(text) || text == "{"))) break;
      last = at;
      if (in_string || !is_remark) in_string ^= toggles_string(text);
    }
    return in_string ? first + 1 : last + 1;
  }

  bool toggles_string(std::string_view line) const {
    const auto quote = language_->long_quote;
    bool toggles = false;
    for (auto at = quote.empty() ? line.npos : line.find(quote); at != line.npos;
         at = line.find(quote, at + quote.size()))
      toggles = !toggles;
    return toggles;
  }

  const Language* language_;
  std::vector<std::string_view> lines_;
};

bool is_named_within(const Test& test, const Definition& definition) {
  const auto whole = test.suite + " " + test.name;
  return std::ranges::all_of(definition.within, [&](const std::string& group) {
    return contains(group, "*") ? matches_glob("*" + group + "*", whole) : contains(whole, group);
  });
}

// The parameters, if the test has this definition's name. A function's may be followed by [1], (int) or /subtest.
std::optional<std::string> parameters_in(const Test& test, const Definition& definition) {
  const auto& [name, own, is_title] = std::tie(test.name, definition.name, definition.is_title);
  if (is_title && contains(own, "*"))
    return own != "*" && matches_glob("*" + own, name) ? std::optional{name} : std::nullopt;
  if (is_title) return name == own || name.ends_with(" " + own) ? std::optional<std::string>{""} : std::nullopt;
  const auto head = std::string_view{name}.substr(0, name.find_first_of("[("));
  for (auto at = head.find(own); at != head.npos; at = head.find(own, at + 1)) {
    const auto rest = name.substr(at + own.size());
    if ((at == 0 || contains("/:.", head.substr(at - 1, 1))) &&
        (rest.empty() || contains("[(/<", rest.substr(0, 1)) || rest.starts_with(" with data set ")))
      return rest;
  }
  return std::nullopt;
}

}  // namespace

bool is_source(std::string_view path) { return language_of(path) != nullptr; }

Outline outline_of(std::string_view path, std::string_view text) { return Outliner{language_of(path), text}.outline(); }

bool may_stand_in(const Test& test, const std::string& path) {
  if (!test.file.empty()) {
    // A compiler's path is absolute, or from a build folder.
    std::string_view file = test.file;
    if (file.starts_with('/') || file.substr(1, 1) == ":") return replace_all(file, "\\", "/").ends_with("/" + path);
    if (folder_at(test.folder.empty() ? "." : test.folder, file) == path) return true;
    while (consume(file, "../")) continue;
    return file == path || (contains(file, "/") && path.ends_with(fmt::format("/{}", file)));
  }
  const auto* const language = language_of(path);
  if (language == nullptr) return false;
  const auto name = base_name(path);
  const auto folder = std::string_view{path}.substr(0, std::max(path.size() - name.size(), std::size_t{1}) - 1);
  // A Go test's suite is its package.
  if (name.ends_with(".go"))
    return name.ends_with("_test.go") &&
           (folder.empty() || folder == test.folder || base_name(test.suite) == base_name(folder));
  const auto stem = name.substr(0, name.find('.'));
  return !language->names_its_file || is_among(stem, {"lib", "main", "mod"}) || contains(test.suite, stem) ||
         contains(test.name, stem);
}

Located locate(const Test& test, const Outline& outline) {
  Located best;
  std::pair<bool, std::size_t> best_fit;
  for (const auto& definition : outline.definitions) {
    auto parameters = parameters_in(test, definition);
    if (!parameters) continue;
    // Where the report names this file, the test may be inherited from another class in it.
    std::pair fit{is_named_within(test, definition), definition.name.size()};
    for (const auto& group : definition.within) fit.second += group.size();
    if ((!fit.first && test.file.empty()) || (best.definition != nullptr && fit <= best_fit)) continue;
    best = {&definition, std::move(*parameters)};
    best_fit = fit;
  }
  return best;
}

}  // namespace deflake::detectors
