#include "model/projects/settings_json.hpp"

#include <re2/re2.h>

#include "model/object_reader.hpp"

namespace deflake {
namespace {

using nlohmann::json;

constexpr std::size_t max_text = 2000;
constexpr std::size_t max_items = 1000;

struct Range {
  double low = 0;
  double high = 0;
};

// Calls `use` with each setting's name, its field and, for a number, what it may be.
template <class AnySettings, class Use>
void with_settings(AnySettings& s, Use use) {
  constexpr double many = 1e6;
  use("trunk_branches", s.trunk_branches, {});
  use("platform_aliases", s.platform_aliases, {});
  use("job_rules", s.job_rules, {});
  use("expected_jobs", s.expected_jobs, {});
  use("optional_jobs", s.optional_jobs, {});
  use("never_disable", s.never_disable, {});
  use("always_disable", s.always_disable, {});
  use("infrastructure_patterns", s.infrastructure_patterns, {});
  use("default_infrastructure_patterns", s.default_infrastructure_patterns, {});
  use("secret_patterns", s.secret_patterns, {});
  use("description", s.description, {0, 500});
  use("public", s.is_public, {});
  use("advisory", s.advisory, {});
  use("failure_budget", s.failure_budget, {0, 1e9});
  use("window_days", s.window_days, {1, 3650});
  use("disable_flakes", s.disable_flakes, {1, 200});
  use("disable_branches", s.disable_branches, {1, 200});
  use("hold_quarantines", s.hold_quarantines, {0, many});
  use("hold_minutes", s.hold_minutes, {1, many});
  use("absent_days", s.absent_days, {2, many});
  use("quarantine_max_days", s.quarantine_max_days, {1, 36500});
  use("silence_hours", s.silence_hours, {1, many});
  use("retention_days", s.retention_days, {1, many});
  use("totals_days", s.totals_days, {1, many});
  use("incident_tests", s.incident_tests, {2, 1e9});
  use("incident_factor", s.incident_factor, {1, many});
  use("incident_hours", s.incident_hours, {0, many});
  use("short_run_share", s.short_run_share, {0, 1});
  use("known_flake_chance", s.known_flake_chance, {1e-9, 1});
  use("mismatch_factor", s.mismatch_factor, {1, 1e30});
  use("broken_chance", s.broken_chance, {0, 1});
  use("broken_commits", s.broken_commits, {1, many});
  use("broken_retry_commits", s.broken_retry_commits, {2, many});
  use("door_rate", s.door_rate, {0.001, 0.5});
  use("door_share", s.door_share, {0, 1000});
  use("door_min_seconds", s.door_min_seconds, {0, many});
  use("door_max_seconds", s.door_max_seconds, {0, many});
  use("door_trunk_runs", s.door_trunk_runs, {1, 1000});
  use("release_min_passes", s.release_min_passes, {1, many});
  use("release_max_passes", s.release_max_passes, {1, many});
  use("release_hours", s.release_hours, {0, many});
  use("release_prior_runs", s.release_prior_runs, {1, many});
  use("release_odds", s.release_odds, {1, 1e30});
  use("release_quantile", s.release_quantile, {0.001, 0.5});
  use("release_min_rate", s.release_min_rate, {1e-6, 0.5});
  use("release_reopen_share", s.release_reopen_share, {0, 100});
}

TestPattern read_pattern(ObjectReader& read) {
  auto pattern = read.test_pattern();
  if (pattern == TestPattern{}) read.reject("name", "given, or else 'suite' or 'file'");
  return pattern;
}

void read_item(ObjectReader& read, TestPattern& pattern) {
  read.allow_only({"suite", "name", "file"});
  pattern = read_pattern(read);
}

void read_item(ObjectReader& read, AlwaysDisabled& entry) {
  read.allow_only({"suite", "name", "file", "platforms", "reason"});
  entry = {read_pattern(read), read.platforms("platforms"), read.text("reason", max_text)};
}

void check_syntax(ObjectReader& read, std::string_view name, const RE2& compiled) {
  if (!compiled.ok()) read.reject(name, fmt::format("a regular expression in RE2's syntax ({})", compiled.error()));
}

void read_item(ObjectReader& read, JobRule& rule) {
  read.allow_only({"job", "platform", "variant", "isolated"});
  rule = {read.text("job", max_text), read.text("platform", 100), read.text("variant", 100), read.flag("isolated")};
  const RE2 compiled{rule.job, RE2::Quiet};
  check_syntax(read, "job", compiled);
  if (rule.job.empty()) read.reject("job", "a regular expression to find in a job's name");
  for (const auto& [name, text] : {std::pair{"platform", rule.platform}, std::pair{"variant", rule.variant}}) {
    if (std::string error; compiled.ok() && !compiled.CheckRewriteString(text, &error))
      read.reject(name, R"(text in which \1 is a group of 'job')");
  }
}

void read_item(ObjectReader& read, InfrastructurePattern& entry) {
  read.allow_only({"name", "pattern", "excuse"});
  entry = {read.text("name", 100), read.text("pattern", max_text), read.flag("excuse")};
  if (trim(entry.name).empty()) read.reject("name", "a few words for the error");
  const RE2 compiled{entry.pattern, RE2::Quiet};
  check_syntax(read, "pattern", compiled);
  if (RE2::PartialMatch("", compiled)) read.reject("pattern", "a regular expression that does not match everything");
}

void check_secret_patterns(ObjectReader& read, const std::vector<std::string>& patterns) {
  constexpr std::size_t most_patterns = 100;
  if (patterns.size() > most_patterns)
    return read.reject("secret_patterns", fmt::format("a list of at most {} patterns", most_patterns));
  for (const auto& pattern : patterns) {
    const RE2 compiled{pattern, RE2::Quiet};
    check_syntax(read, "secret_patterns", compiled);
    re2::StringPiece found;
    if (RE2::PartialMatch("", compiled) || (compiled.Match("a b", 0, 3, RE2::UNANCHORED, &found, 1) && found.empty()))
      read.reject("secret_patterns", "patterns that do not match everything");
  }
}

class Applier {
 public:
  explicit Applier(ObjectReader& read) : read_{read} {}

  template <class T>
  void operator()(std::string_view name, T& target, Range range) {
    if (const auto* value = read_.find(name)) assign(name, *value, target, range);
  }

 private:
  void assign(std::string_view name, const json& /*value*/, bool& target, Range /*range*/) {
    target = read_.flag(name);
  }

  void assign(std::string_view name, const json& /*value*/, std::string& target, Range range) {
    target = read_.text(name, static_cast<std::size_t>(range.high));
  }

  void assign(std::string_view name, const json& value, double& target, Range range) {
    target = parse_number(value.is_string() ? value.get<std::string>() : value.dump()).value_or(-1);
    if (!(target >= range.low && target <= range.high)) {
      read_.reject(name, fmt::format("a number from {} to {}", range.low, range.high));
    }
  }

  void assign(std::string_view name, const json& value, std::int64_t& target, Range range) {
    target = parse_integer(value.is_string() ? value.get<std::string>() : value.dump()).value_or(-1);
    if (static_cast<double>(target) < range.low || static_cast<double>(target) > range.high) {
      read_.reject(name, fmt::format("a whole number from {:.0f} to {:.0f}", range.low, range.high));
    }
  }

  void assign(std::string_view name, const json& value, std::optional<std::int64_t>& target, Range range) {
    if (value == false) return target.reset();
    assign(name, value, target.emplace(), range);
  }

  void assign(std::string_view name, const json& value, std::vector<std::string>& target, Range /*range*/) {
    target.clear();
    for (const auto& item : value.is_array() ? value : json::array({value})) {
      target.push_back(item.is_string() ? item.get<std::string>() : "");
      if (target.back().empty())
        read_.reject(name, name == "secret_patterns" ? "a list of regular expressions"
                                                     : R"(a list of names such as ["main", "release/*"])");
    }
  }

  void assign(std::string_view name, const json& value, std::map<std::string, std::string>& target, Range /*range*/) {
    constexpr auto expected = R"(an object such as {"ubuntu-*": "linux"})";
    if (!value.is_object()) return read_.reject(name, expected);
    target.clear();
    for (const auto& item : value.items()) {
      const auto from = normalise_platform(item.key());
      const auto to = normalise_platform(item.value().is_string() ? item.value().get<std::string>() : "");
      if (!from || !to) return read_.reject(name, expected);
      target[*from] = *to;
    }
  }

  template <class Item>
  void assign(std::string_view name, const json& value, std::vector<Item>& target, Range /*range*/) {
    if (!value.is_array() || value.size() > max_items) {
      return read_.reject(name, fmt::format("a list of at most {} objects", max_items));
    }
    target.clear();
    for (const auto& item : value) {
      // A string alone is a test's name.
      const auto object = item.is_string() ? json{{"name", item}} : item;
      if (!object.is_object()) return read_.reject(name, "a list of objects");
      ObjectReader inner{object};
      read_item(inner, target.emplace_back());
      if (inner.error()) return read_.refuse(fmt::format("{}[{}]: {}", name, target.size() - 1, inner.error()->detail));
    }
  }

  ObjectReader& read_;
};

json json_of(const TestPattern& pattern) {
  return {{"suite", pattern.suite}, {"name", pattern.name}, {"file", pattern.file}};
}

json json_of(const AlwaysDisabled& entry) {
  auto object = json_of(entry.tests);
  object.update({{"platforms", entry.platforms}, {"reason", entry.reason}});
  return object;
}

json json_of(const JobRule& rule) {
  return {{"job", rule.job}, {"platform", rule.platform}, {"variant", rule.variant}, {"isolated", rule.isolated}};
}

json json_of(const InfrastructurePattern& entry) {
  return {{"name", entry.name}, {"pattern", entry.pattern}, {"excuse", entry.excuse}};
}

json json_of(const std::optional<std::int64_t>& number) { return number ? json(*number) : json{}; }

template <class T>
json json_of(const T& value) {
  if constexpr (std::is_constructible_v<json, T>) {
    return value;
  } else {
    auto items = json::array();
    for (const auto& item : value) items.push_back(json_of(item));
    return items;
  }
}

}  // namespace

Result<Settings> apply_settings(Settings settings, const json& changes) {
  std::vector<std::string_view> names;
  with_settings(settings,
                [&](std::string_view name, const auto& /*value*/, Range /*range*/) { names.push_back(name); });
  ObjectReader read{changes};
  read.allow_only(names);
  with_settings(settings, Applier{read});
  if (read.find("secret_patterns") != nullptr) check_secret_patterns(read, settings.secret_patterns);
  if (read.error()) return fail(*read.error());
  return settings;
}

Result<void> check_settings(const Settings& settings) {
  std::set<std::string> names;
  for (const auto& pattern : settings.infrastructure_patterns) {
    if (!names.insert(pattern.name).second)
      return fail(Errc::invalid, "Two infrastructure patterns are named {}", quote(pattern.name));
  }
  if (settings.release_min_passes <= settings.release_max_passes) return {};
  return fail(Errc::invalid, "'release_min_passes' is {}, which is more than 'release_max_passes', {}",
              settings.release_min_passes, settings.release_max_passes);
}

Result<json> setting_from_text(std::string_view name, std::string_view text) {
  text = trim(text);
  const auto usual = settings_to_json({}).value(std::string{name}, json{});
  const bool lists_words =
      is_among(name, {"trunk_branches", "expected_jobs", "optional_jobs", "never_disable", "secret_patterns"});
  if (usual.is_string()) return json(text);
  if (usual.is_structured() && text.empty()) return json(usual.type());
  if (auto value = json::parse(text, nullptr, false); !value.is_discarded() && (!lists_words || value.is_array()))
    return value;
  if (lists_words && !text.starts_with("[\"") && !text.starts_with("[{"))
    return json(split(text, name == "trunk_branches" ? ",\r\n" : "\r\n"));
  if (usual.is_structured()) return fail(Errc::invalid, "'{}' must be JSON, and {} is not", name, quote(text));
  return is_among(text, {"", "none"}) && !usual.is_boolean() ? json(false) : json(text);
}

std::string setting_as_text(const json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "none" : value.dump();
}

json settings_to_json(const Settings& settings) {
  auto object = json::object();
  with_settings(settings, [&](const char* name, const auto& value, Range /*range*/) { object[name] = json_of(value); });
  return object;
}

}  // namespace deflake
