#pragma once

#include "model/projects/settings_json.hpp"
#include "wire/links.hpp"

namespace deflake::wire {

std::string to_json(const SettingsView& view, const Links& links);

}  // namespace deflake::wire
