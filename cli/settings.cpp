#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "model/projects/settings_json.hpp"

namespace deflake::cli {
namespace {

struct SettingsOptions : AskOptions {
  Words words;
  Words reset;
};

std::string shown(const Json& value) { return setting_as_text(nlohmann::json(value)); }

void explain_setting(const Json& setting) {
  say(fmt::format("{} = {}", text_of(setting.at("name")), shown(setting.at("value"))));
  say(fmt::format("  {}. Default: {}", text_of(setting.at("meaning")), shown(setting.at("default"))));
  if (setting.at("source") == "config") say("  Set in the server's config file");
  if (const auto& change = setting.at("changed"); !change.is_null())
    say(fmt::format("  Changed by {} at {}", text_of(change.at("by")), text_of(change.at("time"))));
}

void list_settings(const Json& details) {
  std::vector<Words> rows{{"Setting", "Value", "Default", "Changed"}};
  for (const auto& setting : details) {
    const auto& change = setting.at("changed");
    rows.push_back({text_of(setting.at("name")), shorten(shown(setting.at("value")), 40), shown(setting.at("default")),
                    !change.is_null() ? text_of(change.at("time")).substr(0, 10) + " by " + text_of(change.at("by"))
                    : setting.at("source") == "config" ? "in the config file"
                                                       : ""});
  }
  say_table(rows);
}

Result<int> show_or_change_settings(const SettingsOptions& options) {
  auto changes = nlohmann::json::object();
  auto names = options.reset;
  for (const auto& name : options.reset) changes[name] = nullptr;
  for (const auto& word : options.words) {
    const auto equals = word.find('=');
    const auto& name = names.emplace_back(word.substr(0, equals));
    if (equals == word.npos) continue;
    auto value = setting_from_text(name, word.substr(equals + 1));
    if (!value) return fail(Errc::malformed, "{}", value.error().detail);
    changes[name] = std::move(*value);
  }
  auto connection = options.connect();
  const auto view = ask(connection, changes.empty() ? client::Request{.path = "/settings"}
                                                    : client::Request{"PATCH", "/settings", {}, json_text(changes)});
  if (!view) return fail(view.error());
  const auto& details = view->at("details");
  auto chosen = Json::array();
  for (const auto& name : names) {
    const auto found =
        std::find_if(details.begin(), details.end(), [&](const Json& one) { return one.at("name") == name; });
    if (found == details.end())
      return fail(Errc::malformed, "there is no setting {}. `deflake settings` lists them, and NAME=VALUE changes one",
                  quote(name));
    chosen.push_back(*found);
  }
  if (options.json) return say_json(names.empty() ? details : chosen), success;
  if (names.empty()) list_settings(details);
  for (const auto& setting : chosen) explain_setting(setting);
  return success;
}

}  // namespace

void add_settings(Command& program) {
  auto command = program.subcommand("settings", "Show a project's settings, explain one, or change some",
                                    "Example: deflake settings window_days=7 trunk_branches='main,release/*'\n"
                                    "A change needs an admin's token.");
  auto& options = command.does(show_or_change_settings);
  command.option("SETTING", &options.words, "NAME explains one, and NAME=VALUE changes it");
  command.option("--reset", &options.reset, "Take one back to the config file's value, or the default")
      .repeatable()
      .type("NAME");
  add_ask_flags(command, options);
}

}  // namespace deflake::cli
