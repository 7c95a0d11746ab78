#include "server/options.hpp"

#include <filesystem>

#include "service/database.hpp"
#include "util/regex.hpp"

namespace deflake::server {
namespace {

struct Kind {
  std::string_view type;  // Words between bars are all that it may be.
  std::int64_t low = 0;
  std::int64_t high = 0;
  int shift = 0;  // From the unit in which it is given.
};

template <class AnyOptions, class Use>
void with_options(AnyOptions& o, Use use) {
  const Kind file{"FILE"};
  const auto count = [](std::int64_t high) { return Kind{"N", 1, high}; };
  const auto mebibytes = [](std::int64_t high) { return Kind{"MIB", 1, high, 20}; };
  use("db", o.database, file, "The SQLite file, which is created if missing, or a postgresql:// URL");
  use("db_connections", o.database_connections, {"N", 2, 1000},
      "The most connections that requests keep to PostgreSQL");
  use("db_standby", o.database_standby, {"wait|ignore"},
      "Whether an answer waits for a standby that PostgreSQL does not wait for");
  use("spool_dir", o.spool_dir, {"DIR"}, "Where large bodies wait. Else beside the SQLite file, or in /var/tmp");
  use("clients_dir", o.clients_dir, {"DIR"},
      "The clients that /install.sh hands out. Else those of the package or the build");
  use("listen", o.listen, {"HOST:PORT"}, "The address to listen on; port 0 takes a free one");
  use("config", o.config, file, "A TOML file of these options, and of projects' settings");
  use("public_url", o.access.public_url, {"URL"}, "How people reach the server, for links");
  use("tls_cert", o.tls_cert, file, "Serve HTTPS with this PEM certificate chain");
  use("tls_key", o.tls_key, file, "Its private key. SIGHUP reads both again");
  use("admin_token_file", o.admin_token_file, file, "Holds the first token, instead of DEFLAKE_ADMIN_TOKEN");
  use("sso_header", o.access.sso_header, {"NAME"}, "The header in which a proxy names the user");
  use("sso_proxies", o.sso_proxies, {"LIST"}, "The addresses or networks from which it is believed");
  use("sso_maintainers", o.access.sso_maintainers, {"LIST"}, "Globs of the users who may change the list");
  use("sso_admins", o.access.sso_admins, {"LIST"}, "Globs of the users who may do everything");
  use("max_upload_mib", o.limits.upload_bytes, mebibytes(2047), "The largest upload, after decompression");
  use("max_results", o.limits.results, count(100'000'000), "Results in an upload");
  use("max_failed", o.limits.failed, count(100'000'000), "Failed results in an upload");
  use("max_files", o.limits.files, count(10'000'000), "Files in an upload");
  use("max_nesting", o.limits.nesting, count(1000), "The depth of a report's XML or JSON");
  use("max_name_bytes", o.limits.name_bytes, count(1 << 20), "The length of a test's name or suite");
  use("max_untrusted_upload_mib", o.access.untrusted_upload_bytes, mebibytes(2047), "The largest untrusted upload");
  use("max_untrusted_per_minute", o.access.untrusted_per_minute, count(1'000'000), "Uploads for each untrusted token");
  use("max_connections", o.connections, count(1'000'000), "Open connections");
  use("max_in_flight_mib", o.in_flight_bytes, mebibytes(1 << 24), "All the bodies that are arriving or waiting");
  use("upload_memory_mib", o.memory_bytes, mebibytes(1 << 24), "Memory for reading uploads beside the oldest one");
  use("client_timeout", o.client_timeout, {"SECONDS", 1, 86400}, "How long a client may stay silent");
  use("min_rate_kib", o.min_rate, {"KIB", 1, 1 << 20, 10}, "What a body must average each second after that");
  use("log_level", o.log_level, {"debug|info|warning|error"}, "debug also logs each successful GET");
  use("log_format", o.log_format, {"text|json"}, "json is an object on each line");
}

Result<void> assign(std::string& target, const Kind& kind, const std::string& text) {
  static const RE2 origin{R"(^https?://[\w.:\[\]-]+/?$)"};
  const auto words = split(kind.type, "|");
  if (words.size() > 1 && std::ranges::count(words, text) == 0)
    return fail(Errc::malformed, "one of {}", join(words, ", "));
  if (kind.type == "URL" && !finds(origin, text))
    return fail(Errc::malformed, "a URL without a path, such as https://deflake.example.com");
  target = kind.type == "URL" || kind.type == "NAME" ? to_lower(text) : text;
  if (kind.type == "URL" && target.ends_with('/')) target.pop_back();
  return {};
}

Result<void> assign(std::vector<std::string>& target, const Kind& /*kind*/, const std::string& text) {
  const auto items = split(text, ",");
  target.assign(items.begin(), items.end());
  return {};
}

Result<void> assign(Networks& target, const Kind& /*kind*/, const std::string& text) {
  auto networks = Networks::parse(text);
  if (!networks) return fail(Errc::malformed, "addresses or networks such as 127.0.0.1, 10.0.0.0/8");
  target = std::move(*networks);
  return {};
}

template <std::integral Number>
Result<void> assign(Number& target, const Kind& kind, const std::string& text) {
  const auto number = parse_integer(text).value_or(-1);
  if (number < kind.low || number > kind.high)
    return fail(Errc::malformed, "a whole number from {} to {}", kind.low, kind.high);
  target = static_cast<Number>(number) << kind.shift;
  return {};
}

}  // namespace

std::vector<OptionHelp> option_list() {
  std::vector<OptionHelp> list;
  const Options defaults;
  with_options(defaults, [&]<class T>(std::string_view name, const T& value, Kind kind, std::string_view help) {
    list.push_back({name, kind.type, help});
    if constexpr (std::is_integral_v<T>) list.back().default_value = std::to_string(value >> kind.shift);
    if constexpr (std::is_same_v<T, std::string>) list.back().default_value = value;
  });
  return list;
}

Result<void> set_option(Options& options, std::string_view name, const std::string& text) {
  Result<void> result;
  with_options(options, [&](std::string_view its_name, auto& value, Kind kind, std::string_view /*help*/) {
    if (its_name == name) result = assign(value, kind, text);
  });
  if (result) return result;
  return fail(Errc::malformed, "{}, not {}", result.error().detail, quote(text));
}

Result<void> check_options(const Options& options) {
  if (options.tls_cert.empty() != options.tls_key.empty())
    return fail(Errc::invalid, "--tls-cert and --tls-key go together");
  if (options.access.sso_header.empty() != options.sso_proxies.empty()) {
    return fail(Errc::invalid, "--sso-header and --sso-proxies go together: any other sender could forge the header");
  }
  static const RE2 libpq_keywords{R"((?:^|[\s;])(?i:host|hostaddr|dbname|user|password|service) *=)"};
  if (!service::is_postgres_url(options.database) &&
      (contains(options.database, "://") || finds(libpq_keywords, options.database)))
    return fail(Errc::invalid, "--db must be the path of an SQLite file, or a URL that begins with postgresql://");
  if (std::error_code ignored; !options.spool_dir.empty() && !std::filesystem::is_directory(options.spool_dir, ignored))
    return fail(Errc::invalid, "--spool-dir {} is no folder", options.spool_dir);
  if (std::error_code ignored;
      !options.clients_dir.empty() && !std::filesystem::is_directory(options.clients_dir, ignored))
    return fail(Errc::invalid, "--clients-dir {} is no folder", options.clients_dir);
  if (options.in_flight_bytes < options.limits.upload_bytes) {
    return fail(Errc::invalid,
                "--max-in-flight-mib must be at least --max-upload-mib, or the largest upload never fits");
  }
  return {};
}

}  // namespace deflake::server
