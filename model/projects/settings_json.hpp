#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/projects/settings.hpp"
#include "util/error.hpp"

// Settings as JSON, which is how the API, the config file and the database all give them.
namespace deflake {

// `settings` with the values that the object `changes` names. An unknown name or a bad value is an error.
Result<Settings> apply_settings(Settings settings, const nlohmann::json& changes);

// Whether the values make sense together.
Result<void> check_settings(const Settings& settings);

nlohmann::json settings_to_json(const Settings& settings);

// A setting's value as a person types it: JSON, plain text, "none", or a list of names a line each.
Result<nlohmann::json> setting_from_text(std::string_view name, std::string_view text);
std::string setting_as_text(const nlohmann::json& value);

struct SettingChange {
  std::string name;
  TimePoint time;
  std::string by;
  std::string was;  // JSON.
};

// What GET …/settings shows.
struct SettingsView {
  Settings effective;
  std::string overrides;  // The JSON object of those set through the API.
  Settings configured;    // Without those.
  std::vector<SettingChange> changes;
};

}  // namespace deflake
