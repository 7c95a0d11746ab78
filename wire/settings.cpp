#include "wire/settings.hpp"

#include "model/projects/settings_help.hpp"
#include "wire/json.hpp"

namespace deflake::wire {

std::string to_json(const SettingsView& view, const Links& /*links*/) {
  const Json effective(settings_to_json(view.effective));
  const Json configured(settings_to_json(view.configured));
  const Json defaults(settings_to_json({}));
  const auto overrides = Json::parse(view.overrides);
  const auto detail_json = [&](const SettingHelp& help) {
    const std::string name{help.name};
    const auto change = std::ranges::find(view.changes, name, &SettingChange::name);
    const auto* const source = overrides.contains(name)                   ? "api"
                               : configured.at(name) == defaults.at(name) ? "default"
                                                                          : "config";
    return Json{{"name", name},
                {"topic", help.topic},
                {"meaning", help.meaning},
                {"value", effective.at(name)},
                {"default", defaults.at(name)},
                {"source", source},
                {"changed", change == view.changes.end() ? Json{}
                                                         : Json{{"time", format_time(change->time)},
                                                                {"by", change->by},
                                                                {"was", Json::parse(change->was)}}}};
  };
  return dump({{"settings", effective}, {"overrides", overrides}, {"details", array_of(settings_help(), detail_json)}});
}

}  // namespace deflake::wire
