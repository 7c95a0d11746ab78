#pragma once

#include <span>
#include <string_view>

namespace deflake {

struct SettingHelp {
  std::string_view topic;
  std::string_view name;
  std::string_view meaning;
};

// For each setting, by topic.
std::span<const SettingHelp> settings_help();

}  // namespace deflake
