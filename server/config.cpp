#include "server/config.hpp"

#include <fstream>
#include <sstream>

#include <nlohmann/json.hpp>
#include <toml++/toml.h>

#include "model/settings_json.hpp"
#include "model/text.hpp"
#include "reports/encoding.hpp"
#include "service/service.hpp"

namespace deflake::server {
namespace {

using nlohmann::json;

json to_json(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    auto object = json::object();
    for (const auto& [key, value] : *table) object[std::string{key.str()}] = to_json(value);
    return object;
  }
  if (const auto* array = node.as_array()) {
    auto items = json::array();
    for (const auto& item : *array) items.push_back(to_json(item));
    return items;
  }
  if (node.is_boolean()) return node.value_or(false);
  if (node.is_integer()) return node.value_or(std::int64_t{0});
  if (node.is_floating_point()) return node.value_or(0.0);
  return node.value_or(std::string{"a date or time"});
}

tl::unexpected<Error> mistake(const toml::node& node, std::string_view detail) {
  return fail(Errc::invalid, "line {}: {}", node.source().begin.line, detail);
}

// One setting at a time, so that a mistake has its own line.
Result<Settings> apply_table(Settings settings, const toml::node& node) {
  if (!node.is_table()) return mistake(node, "a table of settings is expected here");
  for (const auto& [key, value] : *node.as_table()) {
    auto changed = apply_settings(std::move(settings), {{std::string{key.str()}, to_json(value)}});
    if (!changed) return mistake(value, changed.error().detail);
    settings = std::move(*changed);
  }
  if (const auto sound = check_settings(settings); !sound) return mistake(node, sound.error().detail);
  return settings;
}

Result<Config> read_tables(const toml::table& file) {
  for (const auto& [key, value] : file) {
    if (is_among(key.str(), {"defaults", "projects"}) && value.is_table()) continue;
    return mistake(value, fmt::format("{} does not belong here. Settings go under [defaults] or [projects.NAME]",
                                      quote(key.str())));
  }
  const auto defaults = file.contains("defaults") ? apply_table({}, *file.get("defaults")) : Settings{};
  if (!defaults) return fail(defaults.error());
  Config config{{{"", *defaults}}};
  const toml::table none;
  for (const auto& [key, value] : file.contains("projects") ? *file["projects"].as_table() : none) {
    const std::string name{key.str()};
    if (const auto valid = service::check_project_name(name); !valid) return mistake(value, valid.error().detail);
    auto settings = apply_table(*defaults, value);
    if (!settings) return fail(settings.error());
    config.settings[name] = std::move(*settings);
  }
  return config;
}

Result<Config> parse_config(const std::string& text) {
  try {
    return read_tables(toml::parse(text));
  } catch (const toml::parse_error& error) {
    return fail(Errc::malformed, "line {}: {}", error.source().begin.line, error.description());
  }
}

}  // namespace

Result<Config> read_config(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  std::ostringstream bytes;
  if (file.peek() != EOF) bytes << file.rdbuf();
  if (!file.is_open() || file.bad()) return fail(Errc::not_found, "cannot read the config file {}", path);
  auto config = parse_config(reports::to_utf8(bytes.str()));
  if (!config) return fail(config.error().code, "{}: {}", path, config.error().detail);
  return config;
}

}  // namespace deflake::server
