#pragma once

#include "model/projects/settings_json.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Those of a project that does not exist yet are the ones it would start with.
Result<SettingsView> get_settings(const Service& service, const Call& call);

// `changes` is a JSON object. A null takes a setting back to the config file's value, or the default; so does leaving
// it out, with `replace`.
Result<SettingsView> change_settings(const Service& service, const Call& call, std::string_view changes, bool replace);

}  // namespace deflake::service
