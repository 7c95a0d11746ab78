#include "server/config.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <nlohmann/json.hpp>
#include <toml++/toml.h>

#include "model/projects/settings_json.hpp"
#include "reports/encoding.hpp"
#include "server/job_bindings.hpp"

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
Result<Settings> apply_table(Settings settings, const toml::node& node, bool of_project) {
  if (!node.is_table()) return mistake(node, "a table of settings is expected here");
  for (const auto& [key, value] : *node.as_table()) {
    if (of_project && is_among(key.str(), {"tracker", "code", "notify", "oidc"})) continue;
    auto changed = apply_settings(std::move(settings), {{std::string{key.str()}, to_json(value)}});
    if (!changed) return mistake(value, changed.error().detail);
    settings = std::move(*changed);
  }
  if (const auto sound = check_settings(settings); !sound) return mistake(node, sound.error().detail);
  return settings;
}

std::string as_flag_value(const json& value) {
  if (!value.is_array()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::vector<std::string> items;
  for (const auto& item : value) items.push_back(as_flag_value(item));
  return join(items, ",");
}

// Paths are taken from the file's own folder.
Result<Options> read_options(const toml::table& table, const std::filesystem::path& folder) {
  const auto known = option_list();
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const auto& option : known) names.push_back(option.name);
  Options options;
  for (const auto& [key, value] : table) {
    const auto option = std::ranges::find(known, key.str(), &OptionHelp::name);
    if (option == known.end() || option->name == "config") {
      const auto meant = option == known.end() ? likely_meant(key.str(), names) : std::nullopt;
      return mistake(
          value, fmt::format("{} is no option of [server]. {}", quote(key.str()),
                             meant ? fmt::format("Did you mean '{}'?", *meant) : "`deflake serve --help` lists them"));
    }
    auto text = as_flag_value(to_json(value));
    if (text.empty()) continue;
    if (is_among(option->type, {"FILE", "DIR"}) && !contains(text, "://")) text = folder / text;
    if (const auto set = set_option(options, option->name, text); !set) {
      return mistake(value, fmt::format("'{}' must be {}", option->name, set.error().detail));
    }
  }
  return options;
}

// A mistake is reported on the line of the first key that it names.
template <class Parse>
auto read_table(const toml::node& node, const std::filesystem::path& folder, Parse parse)
    -> decltype(parse(json{}, {})) {
  if (!node.is_table()) return mistake(node, "a table is expected here");
  auto parsed = parse(to_json(node), [&](const std::string& path) { return read_text_file(folder / path); });
  if (parsed) return parsed;
  const auto& detail = parsed.error().detail;
  const auto from = detail.find('\'') + 1;
  const auto* const named = node.as_table()->get(detail.substr(from, detail.find('\'', from) - from));
  return mistake(named == nullptr ? node : *named, detail);
}

Result<bot::ProjectConfig> read_channels(const toml::table& project, const std::filesystem::path& folder) {
  bot::ProjectConfig config;
  if (const auto* const node = project.get("tracker")) {
    auto tracker = read_table(*node, folder, bot::parse_tracker);
    if (!tracker) return fail(tracker.error());
    config.tracker = std::move(*tracker);
  }
  if (const auto* const node = project.get("code")) {
    auto code = read_table(*node, folder, bot::parse_code_host);
    if (!code) return fail(code.error());
    if (config.tracker && config.tracker->posts_statuses)
      return mistake(*node, "the code is here, so 'statuses' belongs in this table and not in the tracker's");
    if (config.tracker) config.tracker->comments_on_pulls = false;
    config.code = std::move(*code);
  }
  const auto* const notify = project.get("notify");
  if (notify == nullptr) return config;
  if (!notify->is_array())
    return mistake(*notify, "each destination begins with [[projects.NAME.notify]], in two brackets");
  for (const auto& node : *notify->as_array()) {
    auto destination = read_table(node, folder, bot::parse_destination);
    if (!destination) return fail(destination.error());
    if (std::ranges::count(config.destinations, destination->name, &bot::Destination::name) > 0 ||
        (config.code && destination->name == bot::code_channel))
      return mistake(node,
                     fmt::format("two destinations are named {}. Give each its own 'name'", quote(destination->name)));
    config.destinations.push_back(std::move(*destination));
  }
  return config;
}

Result<void> read_job_bindings(const toml::node& node, const std::string& project, Config& config) {
  if (const auto* const several = node.as_array()) {
    for (const auto& one : *several) {
      if (auto read = read_job_bindings(one, project, config); !read) return read;
    }
    return {};
  }
  return read_table(node, {},
                    [](const json& table, const bot::ReadFile& /*unused*/) { return parse_job_binding(table); })
      .map([&](api::JobBinding binding) {
        binding.project = project;
        config.job_bindings.push_back(std::move(binding));
      });
}

Result<Config> read_tables(const toml::table& file, const std::filesystem::path& folder, bool serving) {
  for (const auto& [key, value] : file) {
    if (is_among(key.str(), {"server", "defaults", "projects"}) && value.is_table()) continue;
    return mistake(
        value,
        fmt::format(
            "{} does not belong here. Options go under [server], and settings under [defaults] or [projects.NAME]",
            quote(key.str())));
  }
  const auto defaults = file.contains("defaults") ? apply_table({}, *file.get("defaults"), false) : Settings{};
  if (!defaults) return fail(defaults.error());
  const toml::table none;
  const auto options = read_options(file.contains("server") ? *file["server"].as_table() : none, folder);
  if (!options) return fail(options.error());
  Config config{*options, {{"", *defaults}}};
  for (const auto& [key, value] : file.contains("projects") ? *file["projects"].as_table() : none) {
    const std::string name{key.str()};
    if (const auto valid = service::check_project_name(name); !valid) return mistake(value, valid.error().detail);
    auto settings = apply_table(*defaults, value, true);
    if (!settings) return fail(settings.error());
    config.settings[name] = std::move(*settings);
    auto channels = serving ? read_channels(*value.as_table(), folder) : bot::ProjectConfig{};
    if (!channels) return fail(channels.error());
    config.bot[name] = std::move(*channels);
    if (const auto* const oidc = value.as_table()->get("oidc")) {
      if (const auto read = read_job_bindings(*oidc, name, config); !read) return fail(read.error());
    }
  }
  return config;
}

Result<reports::Decoded> read_decoded(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  std::ostringstream bytes;
  if (file.peek() != EOF) bytes << file.rdbuf();
  if (!file.is_open() || file.bad()) return fail(Errc::not_found, "cannot read {}", path);
  return reports::decode_text(bytes.str(), "UTF-8");
}

// A value that has U+FFFD in its text or its key. Null if there is none.
const toml::node* find_garbled(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      if (contains(key.str(), replacement_character)) return &value;
      if (const auto* found = find_garbled(value)) return found;
    }
  } else if (const auto* array = node.as_array()) {
    for (const auto& item : *array) {
      if (const auto* found = find_garbled(item)) return found;
    }
  }
  return contains(node.value_or(std::string{}), replacement_character) ? &node : nullptr;
}

Result<Config> read_config(const std::string& path, bool serving) {
  const auto file = read_decoded(path);
  if (!file) return fail(Errc::not_found, "cannot read the config file {}", path);
  try {
    const auto tables = toml::parse(file->text);
    // In a comment they do no harm.
    if (const auto* garbled = file->has_stray_bytes ? find_garbled(tables) : nullptr) {
      return fail(Errc::invalid, "{}: line {}: some bytes are not UTF-8. Save the file as UTF-8", path,
                  garbled->source().begin.line);
    }
    auto config = read_tables(tables, std::filesystem::path{path}.parent_path(), serving);
    if (!config) return fail(Errc::invalid, "{}: {}", path, config.error().detail);
    return config;
  } catch (const toml::parse_error& error) {
    return fail(Errc::invalid, "{}: line {}: {}", path, error.source().begin.line, error.description());
  }
}

}  // namespace

Result<std::string> read_text_file(const std::string& path) {
  const auto file = read_decoded(path);
  if (!file) return fail(file.error());
  if (contains(file->text, replacement_character))
    return fail(Errc::invalid, "{}: some bytes are not UTF-8. Save the file as UTF-8", path);
  return file->text;
}

Result<Config> load_config(const Parameters& given, bool serving) {
  const auto path = given.find("config");
  auto config = path == given.end() || path->second.empty() ? Config{} : read_config(path->second, serving);
  if (!config) return config;
  for (const auto& [name, value] : given) {
    const auto set = value.empty() ? Result<void>{} : set_option(config->options, name, value);
    if (!set) return fail(Errc::malformed, "--{} must be {}", replace_all(name, "_", "-"), set.error().detail);
  }
  if (const auto sound = check_options(config->options); !sound) return fail(sound.error());
  return config;
}

}  // namespace deflake::server
