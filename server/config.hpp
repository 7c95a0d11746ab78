#pragma once

#include <map>
#include <string>

#include "model/error.hpp"
#include "model/settings.hpp"

namespace deflake::server {

struct Config {
  std::map<std::string, Settings> settings;  // By project; "" is for all the others.
};

// Reads a TOML file. A mistake is named with its line.
Result<Config> read_config(const std::string& path);

}  // namespace deflake::server
