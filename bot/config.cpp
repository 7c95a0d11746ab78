#include "bot/config.hpp"

#include <cmath>
#include <cstdlib>

#include <nlohmann/json.hpp>

#include "bot/forges/forge.hpp"
#include "model/object_reader.hpp"
#include "util/names.hpp"
#include "util/regex.hpp"

namespace deflake::bot {
namespace {

// NAME itself, the file NAME_file or the variable NAME_env. No message shows it.
std::string read_secret(ObjectReader& read, const std::string& name, const ReadFile& read_file) {
  const auto* const given = read.find(name);
  const auto path = read.text(name + "_file", 4096);
  const auto variable = read.text(name + "_env", 200);
  if (given != nullptr && !given->is_string()) read.refuse(fmt::format("'{}' must be text", name));
  auto secret = given != nullptr && given->is_string() ? given->get<std::string>() : "";
  if (!path.empty()) {
    const auto text = read_file(path);
    if (!text && text.error().code == Errc::invalid) read.reject(name + "_file", "a file in UTF-8");
    secret = text.value_or("");
    if (trim(secret).empty()) read.reject(name + "_file", "a file that can be read and is not empty");
  } else if (!variable.empty()) {
    const auto* const value = std::getenv(variable.c_str());
    secret = value == nullptr ? "" : value;
    if (trim(secret).empty()) read.reject(name + "_env", "the name of a variable that is set");
  }
  return std::string{trim(secret)};
}

std::vector<std::string> read_words(ObjectReader& read, std::string_view name, std::vector<std::string> words) {
  const auto* const given = read.find(name);
  if (given == nullptr) return words;
  words.clear();
  for (const auto& word : *given) {
    words.push_back(word.is_string() ? word.get<std::string>() : "");
    if (words.back().empty() || given->is_object()) read.reject(name, "a list of names");
  }
  return words;
}

void read_span(ObjectReader& read, std::string_view name, std::chrono::milliseconds& span) {
  const auto* const given = read.find(name);
  if (given == nullptr) return;
  if (!given->is_number() || *given < 0 || *given > 86'400)
    return read.reject(name, "a number of seconds, up to a day");
  span = std::chrono::milliseconds{std::llround(given->get<double>() * 1000)};
}

bool is_web_address(const std::string& url) {
  static const RE2 web{R"(^https?://[^\s\pC/]+(?:/[^\s\pC]*)?$)"};
  return finds(web, url);
}

std::string read_address(ObjectReader& read, std::string_view name, std::string otherwise) {
  auto url = read.text(name, 2000);
  if (url.empty()) url = std::move(otherwise);
  while (url.ends_with('/')) url.pop_back();
  if (!is_web_address(url) || contains(url, "@"))
    read.reject(name, "an http(s) address, such as https://git.example.com");
  return url;
}

const ForgeKind* read_kind(ObjectReader& read, bool for_code) {
  const auto name = read.text("kind", 100);
  std::vector<std::string_view> names;
  for (const auto& kind : forge_kinds()) {
    if (for_code && !kind.hosts_code) continue;
    if (kind.name == name) return &kind;
    names.push_back(kind.name);
  }
  read.reject("kind", join(names, " or "));
  return nullptr;
}

void read_credentials(ObjectReader& read, const ReadFile& read_file, TrackerConfig& config) {
  config.token = read_secret(read, "token", read_file);
  config.app_key = read_secret(read, "app_key", read_file);
  config.webhook_secret = read_secret(read, "webhook_secret", read_file);
  const auto* const app = read.find("app_id");
  if (app != nullptr) config.app_id = app->is_string() ? app->get<std::string>() : app->dump();
  if (std::ranges::any_of(config.token, is_control)) read.refuse("'token' must be one line");
  const bool is_app = !config.app_id.empty();
  if (config.token.empty() != is_app || (is_app && config.kind->is_app_key == nullptr))
    read.refuse("A tracker needs one of token, token_file and token_env; or on GitHub, app_id and app_key_file");
  else if (is_app && !config.kind->is_app_key(config.app_key))
    read.refuse("'app_key_file' must hold the App's private key, in PEM");
}

// Its keys come in lower case.
std::map<std::string, std::string> read_table(ObjectReader& read, std::string_view name, std::string_view example) {
  std::map<std::string, std::string> table;
  const auto* const given = read.find(name);
  if (given == nullptr) return table;
  for (const auto& item : given->items()) {
    if (given->is_object() && item.value().is_string()) table[to_lower(item.key())] = item.value();
  }
  if (table.size() != given->size()) read.reject(name, fmt::format("a table such as {{ {} }}", example));
  return table;
}

Result<TrackerConfig> parse_forge(const nlohmann::json& table, const ReadFile& read_file, bool has_issues) {
  ObjectReader read{table};
  const auto keys = fmt::format(
      "kind url api_url repository token token_file token_env app_id app_key_file app_key_env statuses "
      "comment_on_pulls poll_seconds batch_seconds write_gap_seconds {}",
      has_issues ? "user webhook_secret webhook_secret_file webhook_secret_env labels platform_labels trusted_users "
                   "assignees issue_type open_issues wait_for_cause_seconds"
                 : "");
  read.allow_only(split(keys, " "));
  const auto* const kind = read_kind(read, !has_issues);
  if (kind == nullptr) return fail(*read.error());
  TrackerConfig config{
      .kind = kind, .repository = read.text("repository", 200), .has_issues = has_issues, .write_gap = kind->write_gap};
  if (!finds(RE2{kind->repository_pattern}, config.repository)) read.reject("repository", kind->repository_form);
  const auto url = read_address(read, "url", std::string{kind->default_url});
  config.api_url = read_address(read, "api_url", kind->api_url(url));
  config.policy.issues_url =
      fmt::format(fmt::runtime(kind->issues_url), fmt::arg("url", url), fmt::arg("repository", config.repository));
  read_credentials(read, read_file, config);
  config.user = read.text("user", 300);
  if (kind->needs_user && config.user.empty()) read.reject("user", "the email address of the token's account");

  config.labels = read_words(read, "labels", config.labels);
  for (const auto& user : read_words(read, "trusted_users", {})) config.trusted_users.insert(to_lower(user));
  config.platform_labels = read_table(read, "platform_labels", R"(rocm = "module: rocm")");
  config.assignees = read_table(read, "assignees", R"("@acme/mail" = "ada")");
  config.issue_type = read.text("issue_type", 200);
  config.policy.opens_issues = read.find("open_issues") == nullptr || read.flag("open_issues");
  config.comments_on_pulls =
      read.find("comment_on_pulls") == nullptr ? kind->hosts_code : read.flag("comment_on_pulls");
  config.posts_statuses = read.flag("statuses");
  if (!kind->hosts_code && (config.posts_statuses || config.comments_on_pulls))
    read.refuse(fmt::format("'{}' needs the service that has the code. Name that in [projects.NAME.code]",
                            config.posts_statuses ? "statuses" : "comment_on_pulls"));
  read_span(read, "poll_seconds", config.poll);
  read_span(read, "batch_seconds", config.batch);
  read_span(read, "wait_for_cause_seconds", config.wait_for_cause);
  read_span(read, "write_gap_seconds", config.write_gap);
  if (config.poll.count() < 100) read.reject("poll_seconds", "0.1 or more");
  if (read.error()) return fail(*read.error());
  return config;
}

}  // namespace

Result<TrackerConfig> parse_tracker(const nlohmann::json& table, const ReadFile& read_file) {
  return parse_forge(table, read_file, true);
}

Result<TrackerConfig> parse_code_host(const nlohmann::json& table, const ReadFile& read_file) {
  return parse_forge(table, read_file, false);
}

Result<Destination> parse_destination(const nlohmann::json& table, const ReadFile& read_file) {
  static const RE2 plain{R"(^[\w.-]{1,60}$)"};
  ObjectReader read{table};
  read.allow_only({"name", "kind", "url", "url_file", "url_env", "secret", "secret_file", "secret_env", "events",
                   "owners", "batch_seconds"});
  const auto kind = read.text("kind", 100);
  if (!is_among(kind, {"webhook", "slack"})) read.reject("kind", "webhook or slack");
  Destination destination{read.find("name") == nullptr ? kind : read.text("name", 100), kind == "slack",
                          read_secret(read, "url", read_file), read_secret(read, "secret", read_file)};
  if (!finds(plain, destination.name) || destination.name == tracker_channel)
    read.reject("name", "a word of letters, digits, '-', '_' and '.', other than tracker");
  if (!is_web_address(destination.url)) read.refuse("'url' must be an http(s) address; or give url_file or url_env");
  if (!destination.is_slack && destination.secret.empty())
    read.refuse("A webhook is signed, so it needs one of secret, secret_file and secret_env");
  destination.owners = read_words(read, "owners", {});
  std::vector<std::string> usual{"disable", "reopen", "broken", "held",
                                 destination.owners.empty() ? "silent" : "owned"};
  if (!destination.owners.empty()) usual.emplace_back("digest");
  for (const auto& event : read_words(read, "events", usual)) {
    if (!is_among(event, {"silent", "owned", "digest"}) && !from_name<Action>(event))
      read.reject("events", fmt::format("a list from {}, silent, owned and digest", join(names_of(Action{}), ", ")));
    destination.events.insert(event);
  }
  read_span(read, "batch_seconds", destination.batch);
  if (read.error()) return fail(*read.error());
  return destination;
}

}  // namespace deflake::bot
