#pragma once

#include <chrono>
#include <string>

#include "model/limits.hpp"

namespace deflake::server {

struct Options {
  std::string database = "deflake.db";
  std::string listen = "127.0.0.1:8080";
  std::string config;  // A TOML file, if any.
  Limits limits;
  // How long a client may be silent, within a request or between two.
  std::chrono::seconds client_timeout{60};
};

}  // namespace deflake::server
