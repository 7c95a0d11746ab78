#pragma once

#include "api/server_state.hpp"
#include "server/networks.hpp"

namespace deflake::server {

struct Options {
  std::string database = "deflake.db";
  std::size_t database_connections = 20;
  std::string database_standby = "wait";
  std::string spool_dir;    // Empty for the default.
  std::string clients_dir;  // Likewise.
  std::string listen = "127.0.0.1:8080";
  std::string config;  // A TOML file, if any.
  std::string tls_cert;
  std::string tls_key;
  std::string admin_token_file;
  api::AccessOptions access;
  Networks sso_proxies;
  Limits limits;
  std::int64_t connections = 1024;
  std::int64_t client_timeout = 60;  // Seconds that a client may be silent, within a request or between two.
  std::int64_t min_rate = 16 << 10;  // Bytes a second that a body must average after that.
  std::size_t in_flight_bytes = std::size_t{8192} << 20;
  std::size_t memory_bytes = std::size_t{320} << 20;
  std::string log_level = "info";
  std::string log_format = "text";
};

// An option is a flag, a variable and a key of the config file's [server]: --max-files, DEFLAKE_MAX_FILES, max_files.
struct OptionHelp {
  std::string_view name;  // As the key.
  std::string_view type;
  std::string_view help;
  std::string default_value;
};

std::vector<OptionHelp> option_list();
// The error's detail completes "NAME must be". `name` is one of option_list().
Result<void> set_option(Options& options, std::string_view name, const std::string& text);
// Whether the options make sense together.
Result<void> check_options(const Options& options);

}  // namespace deflake::server
