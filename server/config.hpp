#pragma once

#include "api/job_tokens.hpp"
#include "bot/config.hpp"
#include "model/runs/parameters.hpp"
#include "server/options.hpp"

namespace deflake::server {

struct Config {
  Options options;
  std::map<std::string, Settings> settings;  // By project; "" is for all the others.
  bot::Config bot;
  std::vector<api::JobBinding> job_bindings;
};

// The options that flags and variables give, over the config file that they name. A mistake in a flag is `malformed`;
// one in the file is named with its line.
// Without `serving`, trackers and destinations are passed over, and their secrets not read.
Result<Config> load_config(const Parameters& given, bool serving);

// As UTF-8, by its byte order mark. `invalid` where some of it cannot be read, since a secret must be exact.
Result<std::string> read_text_file(const std::string& path);

}  // namespace deflake::server
