#include <iterator>

#include "reports/console.hpp"
#include "reports/dialects/node.hpp"
#include "reports/formats/shared/durations.hpp"

namespace deflake::reports {
namespace {

constexpr std::size_t subtest_indent = 4;

// An "ok" or "not ok" line, with what follows it.
struct Point {
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string details;
  std::vector<Point> subtests;
};

std::size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(' '), line.size()); }

std::optional<Point> parse_point(std::string_view line, std::size_t position) {
  static const RE2 point{R"(^(not )?ok(?:$|\s+(?:(\d+)(?:\s+|$))?(?:-(?:\s+|$))?(.*)))"};
  static const RE2 directive{R"((?i)^((?:[^\\]|\\.)*?(?:^|\s))#\s*(skip(?:ped)?\b|todo\b|time=))"};
  const auto found = line.starts_with("ok") || line.starts_with("not ok") ? groups<3>(point, line) : std::nullopt;
  if (!found) return std::nullopt;
  auto [negated, number, name] = *found;
  auto outcome = negated.empty() ? Outcome::passed : Outcome::failed;
  if (const auto marked = contains(name, "#") ? groups<2>(directive, name) : std::nullopt) {
    name = marked->at(0);
    if (marked->at(1) != "time=") outcome = Outcome::skipped;
  }
  name = trim(name);
  if (name.empty()) return Point{number.empty() ? std::to_string(position) : std::string{number}, outcome};
  return Point{replace_all(replace_all(name, "\\#", "#"), "\\\\", "\\"), outcome};
}

// A value in a YAML block, which is never parsed as YAML: real ones break parsers.
std::string_view detail(const Point& point, std::string_view key) {
  for (std::string_view rest = point.details; !rest.empty();) {
    auto value = take_line(rest);
    if (!consume(value, key) || !consume(value, ":")) continue;
    value = trim(value);
    while ((value.starts_with('|') || value.starts_with('>') || value.empty()) && !rest.empty()) {
      value = trim(take_line(rest));
    }
    const bool quoted = value.size() > 1 && value.front() == value.back() && contains("'\"", value.substr(0, 1));
    return quoted ? value.substr(1, value.size() - 2) : value;
  }
  return {};
}

class TapReader {
 public:
  explicit TapReader(Builder& out) : out_{out} {}

  void read_line(std::string_view line) {
    const auto indent = indent_of(line);
    const auto text = trim(line);
    if (yaml_indent_ && (text.empty() || indent >= *yaml_indent_)) {
      const bool ends = text == "..." && indent == *yaml_indent_;
      if (!ends) add_details(line.substr(std::min(line.size(), *yaml_indent_)));
      if (ends) yaml_indent_.reset();
      return;
    }
    yaml_indent_.reset();
    if (text == "---" && last_ != nullptr && last_->details.empty() && indent > 0) {
      yaml_indent_ = indent;
    } else if (indent % subtest_indent != 0 || !read_tap_line(text, indent / subtest_indent)) {
      if (!text.starts_with("# Subtest") && !text.empty()) add_details(text);
    }
  }

  void finish(std::size_t lines) {
    const auto found = std::ssize(levels_.front());
    const bool unfinished = levels_.size() > 1 || yaml_indent_ || !planned_ || awaits_plan_ ||
                            (plan_is_open_ && found < *planned_) || (!plan_is_open_ && found > counted_at_plan_);
    if (unfinished && !bailed_out_) {
      const auto sign = planned_ && !awaits_plan_
                            ? fmt::format("it has {} of the {} planned", count_of(found, "test"), *planned_)
                            : "it has no plan line such as 1..5";
      return out_.refuse(Errc::malformed, fmt::format("line {}: the TAP is cut off: {}", lines, sign));
    }
    if (!bailed_out_ && found != *planned_) {
      out_.problem(fmt::format("The TAP plans {} and has {}", count_of(*planned_, "test"), found));
    }
    for (const auto& level : levels_) {
      for (const auto& point : level) add(point, "");
    }
  }

 private:
  bool read_tap_line(std::string_view text, std::size_t depth) {
    static const RE2 plan{R"(^1\.\.(\d{1,9})\s*(?:#.*)?$)"};
    static const RE2 died{R"(^# Looks like your test (?:exited with|died))"};
    static const RE2 script{R"(^\S+ \.{2,}$)"};
    under_prove_ |= text.ends_with("..") && finds(script, text);
    if (text.starts_with("TAP version") && depth == 0) {
      awaits_plan_ = true;
    } else if (under_prove_ && text == "ok") {
      last_ = nullptr;  // prove's own verdict on the script.
    } else if (text.starts_with("# Looks") && finds(died, text)) {
      out_.problem("The test script died", text.substr(2));
    } else if (text.starts_with("Bail out!")) {
      bailed_out_ = true;
      out_.problem("The tests bailed out", text.substr(9));
    } else if (const auto count = text.starts_with("1..") ? groups<1>(plan, text) : std::nullopt) {
      last_ = nullptr;
      if (depth > 0) return true;
      // Several documents may follow each other, each with its plan first or last.
      awaits_plan_ = false;
      const auto before = planned_.value_or(0);
      counted_at_plan_ = std::ssize(levels_.front());
      plan_is_open_ = counted_at_plan_ <= before;
      planned_ = before + parse_integer(count->front()).value_or(0);
    } else {
      auto point = parse_point(text, depth < levels_.size() ? levels_[depth].size() + 1 : 1);
      if (!point) return false;
      add_point(std::move(*point), depth);
    }
    return true;
  }

  // Subtests come before the line of their parent.
  void add_point(Point point, std::size_t depth) {
    if (depth > out_.options().limits.nesting) return;
    if (++points_ > out_.options().limits.results) return out_.refuse_as_too_many();
    for (auto level = depth + 1; level < levels_.size(); ++level) {
      std::ranges::move(levels_[level], std::back_inserter(point.subtests));
    }
    levels_.resize(depth + 1);
    last_ = &levels_[depth].emplace_back(std::move(point));
  }

  void add_details(std::string_view line) {
    if (last_ != nullptr && (yaml_indent_ || last_->outcome == Outcome::failed)) last_->details.append(line) += '\n';
  }

  // Returns whether it failed.
  bool add(const Point& point, const std::string& suite) {
    const bool failed = point.outcome == Outcome::failed;
    const auto kind = detail(point, "failureType");
    const auto message = detail(point, detail(point, "error").empty() ? "message" : "error");
    const auto title = join_present({suite, point.name}, " > ");
    const auto what = [&] { return fmt::format("{} failed outside any test", quote(title)); };
    if (!point.subtests.empty() || detail(point, "type") == "suite") {
      bool explained = false;
      for (const auto& subtest : point.subtests) explained |= add(subtest, shorten(title, 1000));
      if (failed && (!explained || !is_among(kind, {"", "subtestsFailed"}))) out_.problem(what(), message);
      return failed;
    }
    const auto milliseconds = parse_number(detail(point, "duration_ms"));
    const Execution test{.suite = suite,
                         .name = point.name,
                         .message = message,
                         .trace = point.details,
                         .duration_ms = milliseconds ? to_milliseconds(*milliseconds / 1000) : unknown_duration,
                         .source = out_.next_source(),
                         .outcome = point.outcome};
    static const RE2 mocha_hook{R"re("(?:before|after) (?:all|each)" hook)re"};
    const bool is_file = milliseconds && is_node_file(test);
    if (failed && (is_file || is_node_hook_failure(kind) || finds(mocha_hook, point.name))) {
      out_.failed_entry(what(), point.details);
    } else if (is_file) {
      out_.count(point.outcome);
      out_.warn(warning_of_node_file(point.name));
    } else {
      out_.report().explains_exit_code |= failed;
      out_.add(test);
    }
    return failed;
  }

  Builder& out_;
  std::vector<std::vector<Point>> levels_{1};  // By depth, the points that have no parent yet.
  Point* last_ = nullptr;
  std::size_t points_ = 0;
  std::optional<std::size_t> yaml_indent_;
  std::optional<std::int64_t> planned_;
  std::int64_t counted_at_plan_ = 0;
  bool plan_is_open_ = false;  // The last plan came before its tests.
  bool awaits_plan_ = false;
  bool under_prove_ = false;
  bool bailed_out_ = false;
};

bool is_tap(std::string_view log) {
  static const RE2 line{R"((?m)^(?:TAP version \d+\s*$|1\.\.\d+\s*(?:#.*)?$|(?:not )?ok \d+(?: |$)|Bail out!))"};
  return finds(line, log);
}

}  // namespace

extern const Format tap_format{.name = "tap",
                               .dialect = {"TAP", Repeats::other_tests, "Give each test its own description"},
                               .log = {is_tap, read_each_line<TapReader>, {R"((?m)^not ok \d+[^#\n]*$)"}}};

}  // namespace deflake::reports
