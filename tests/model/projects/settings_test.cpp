#include "model/projects/settings.hpp"

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "model/projects/settings_help.hpp"
#include "model/projects/settings_json.hpp"
#include "model/runs/run.hpp"
#include "tests/support/facts.hpp"

namespace deflake::tables::settings_test {
namespace {

TEST_CASE("each setting has its meaning, and reads back as it is shown") {
  auto left = settings_to_json(defaults);
  for (const auto& help : settings_help()) {
    const std::string name{help.name};
    CAPTURE(name);
    const auto typed = setting_from_text(name, setting_as_text(left.at(name))).value();
    CHECK(settings_to_json(apply_settings(defaults, {{name, typed}}).value()).at(name) == left.at(name));
    left.erase(name);
  }
  CHECK(left.empty());
}

TEST_CASE("a setting is read as a person types it") {
  const auto read = [](const char* name, const char* text) {
    const auto value = setting_from_text(name, text);
    return value ? value->dump() : value.error().detail;
  };
  check_rows({
      {"branches apart by commas", read("trunk_branches", "main, release/*"), R"(["main","release/*"])"},
      {"a branch that looks like a number", read("trunk_branches", "2.1"), R"(["2.1"])"},
      {"a pattern keeps its commas", read("secret_patterns", "[A-Z]{4,9}"), R"(["[A-Z]{4,9}"])"},
      {"text that looks like JSON", read("description", "true"), R"("true")"},
      {"no limit", read("retention_days", "none"), "false"},
      {"broken JSON", read("job_rules", "[{"), "'job_rules' must be JSON, and '[{' is not"},
  });
}

TEST_CASE("trunk is the branches that the settings' globs match") {
  const Settings releases{.trunk_branches = {"release/*"}};
  check_rows<bool>({
      {"main", defaults.is_trunk("main"), true},
      {"master", defaults.is_trunk("master"), true},
      {"trunk", defaults.is_trunk("trunk"), true},
      {"a longer name", defaults.is_trunk("maintenance"), false},
      {"a glob", releases.is_trunk("release/2.1"), true},
      {"which replaces the defaults", releases.is_trunk("main"), false},
      {"no branch at all", releases.is_trunk(""), false},
  });
}

TEST_CASE("a platform follows its alias, and the longest glob wins") {
  const Settings aliased{
      .platform_aliases = {{"ubuntu-*", "linux"}, {"ubuntu-*-arm*", "arm"}, {"ubuntu-9-arm", "old"}, {"old", "gone"}}};
  const Settings any{.platform_aliases = {{"*", "linux"}}};
  check_rows({
      {"it has none", aliased.platform_for("rocm"), "rocm"},
      {"one glob matches", aliased.platform_for("ubuntu-24"), "linux"},
      {"two do", aliased.platform_for("ubuntu-24-arm"), "arm"},
      {"its very name beats a longer glob, and is followed once", aliased.platform_for("ubuntu-9-arm"), "old"},
      {"no platform stays none", any.platform_for(""), ""},
      {"several may become one", show_all(aliased.platforms_for({"rocm", "ubuntu-22", "ubuntu-24"})), "linux,rocm"},
  });
}

// "platform/variant"
std::string after_rules(Run run, const std::vector<JobRule>& rules) {
  if (run.platform.empty()) run.platform = "default";
  Settings{.platform_aliases = {{"ubuntu", "linux"}}, .job_rules = rules}.apply_job_rules(run);
  return join_present({run.platform, run.variant}, "/") + (run.isolated ? " isolated" : "") +
         (run.partial ? " partial" : "");
}

TEST_CASE("the first matching job rule gives what the upload left open") {
  const std::vector<JobRule> rules{{.job = "rocm", .platform = "rocm"},
                                   {.job = "on (.+) with", .platform = R"(\1)"},
                                   {.job = R"(py(\d+))", .variant = R"(python\1)"},
                                   {.job = "py", .variant = "python"},
                                   {.job = "rerun", .isolated = true}};
  check_rows({
      {"none matches", after_rules({.job = "lint"}, rules), "default"},
      {"the run names no job", after_rules({}, {{.job = ".*", .platform = "rocm"}}), "default"},
      {"two give a platform", after_rules({.job = "on xpu with rocm"}, rules), "rocm"},
      {"two give a variant", after_rules({.job = "py311"}, rules), "default/python311"},
      {"each comes from its own rule", after_rules({.job = "py3 rocm"}, rules), "rocm/python3"},
      {"the upload named a platform", after_rules({.platform = "win", .job = "py3 rocm"}, rules), "win/python3"},
      {"it named a variant", after_rules({.variant = "debug", .job = "py3 rocm"}, rules), "rocm/debug"},
      {"a group is spelled as a platform, and follows its alias", after_rules({.job = "on Ubuntu with"}, rules),
       "linux"},
      {"a group that cannot be a platform", after_rules({.job = "on a,b with"}, rules), "default"},
      {"an isolated job is partial too", after_rules({.job = "rocm rerun"}, rules), "rocm isolated partial"},
      {"an alias needs no rule", after_rules({.platform = "ubuntu"}, {}), "linux"},
  });
}

TEST_CASE("never_disable protects a test that matches all the globs of one pattern") {
  const Settings settings{.never_disable = {{.name = "test_pay*"}, {.suite = "security.*", .file = "*.py"}}};
  check_rows<bool>({
      {"there is no pattern", defaults.protects({.name = "test_payment"}), false},
      {"its name matches", settings.protects({.name = "test_payment"}), true},
      {"it does not", settings.protects({.name = "test_repay"}), false},
      {"its suite and file match", settings.protects({.suite = "security.Login", .file = "a.py"}), true},
      {"only its suite does", settings.protects({.suite = "security.Login", .file = "a.js"}), false},
  });
}

}  // namespace
}  // namespace deflake::tables::settings_test
