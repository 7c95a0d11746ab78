#include "bot/forge.hpp"

#include <chrono>
#include <map>

#include <fmt/format.h>

#include "model/ids.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

std::string text_at(const Json& object, const char* key) {
  return object.is_object() && object.value(key, Json{}).is_string() ? object.at(key).get<std::string>() : "";
}

// A deleted user is null.
std::string login_at(const Json& object, const char* key) { return text_at(object.value(key, Json{}), "login"); }

bool is_pull(const Json& json) { return !json.value("pull_request", Json{}).is_null(); }

Issue issue_from(const Json& json) {
  const auto state = text_at(json, "state");
  if (!is_among(state, {"open", "closed"})) throw Trouble{"The tracker sent an issue that is neither open nor closed"};
  return {json.at("number"), json.at("title"), text_at(json, "body"), login_at(json, "user"), state == "open"};
}

std::string since_parameter(TimePoint time) {
  return "since=" + percent_encode(format_time(std::chrono::floor<std::chrono::seconds>(time)));
}

}  // namespace

std::optional<Issue> Forge::issue(std::int64_t number) {
  const auto json = rest_.find(fmt::format("/issues/{}", number));
  if (json.is_null() || is_pull(json)) return std::nullopt;
  if (json.at("number") != number) throw Trouble{"The tracker sent another issue than was asked for"};
  return issue_from(json);
}

Rest::Listed Forge::list_issues(const std::string& query, const std::string& etag,
                                const std::function<void(const Issue&)>& use) {
  const auto take = [&](const Json& json) {
    if (!is_pull(json)) use(issue_from(json));
  };
  return rest_.list(fmt::format("/issues?{}{}", query, config.is_gitea ? "&type=issues" : ""), take, etag);
}

Rest::Listed Forge::issues(std::optional<TimePoint> since, const std::string& etag,
                           const std::function<void(const Issue&)>& use) {
  return list_issues(since ? "state=all&" + since_parameter(*since) : "state=open", etag, use);
}

std::vector<Issue> Forge::own_issues(TimePoint since) {
  std::vector<Issue> found;
  const auto query = fmt::format("state=all&{}={}&{}", config.is_gitea ? "created_by" : "creator",
                                 percent_encode(rest_.login()), since_parameter(since));
  list_issues(query, "", [&](const Issue& issue) {
    if (is_own(issue)) found.push_back(issue);
  });
  return found;
}

// Gitea takes only the ids of labels that exist.
Json Forge::label_ids(const std::set<std::string>& labels) {
  std::map<std::string, Json> known;
  rest_.list("/labels", [&](const Json& label) { known[text_at(label, "name")] = label.at("id"); });
  auto ids = Json::array();
  for (const auto& name : labels)
    ids.push_back(known.contains(name)
                      ? known[name]
                      : rest_.write("POST", "/labels", {{"name", name}, {"color", "#d98a0b"}}).at("id"));
  return ids;
}

Issue Forge::create(const std::string& title, const std::string& body, const std::set<std::string>& labels) {
  const Json fields{{"title", title}, {"body", body}, {"labels", config.is_gitea ? label_ids(labels) : Json(labels)}};
  try {
    return issue_from(rest_.write("POST", "/issues", fields));
  } catch (Trouble& trouble) {
    // The tracker may still be at work on it, and it must have time to show before it is looked for.
    trouble.not_before =
        std::max(trouble.not_before, wall_clock() + std::min<Duration>(config.poll, std::chrono::minutes{1}));
    throw;
  }
}

Issue Forge::update(const Issue& was, const Issue& wanted) {
  auto changes = Json::object();
  if (wanted.title != was.title) changes["title"] = wanted.title;
  if (wanted.body != was.body) changes["body"] = wanted.body;
  if (wanted.open != was.open) changes["state"] = wanted.open ? "open" : "closed";
  if (wanted.open != was.open && !config.is_gitea) changes["state_reason"] = wanted.open ? "reopened" : "completed";
  return issue_from(rest_.write("PATCH", fmt::format("/issues/{}", was.number), changes));
}

std::string Forge::who_set_state(const Issue& issue) {
  std::optional<std::string> who;
  rest_.list(fmt::format("/issues/{}/{}", issue.number, config.is_gitea ? "timeline" : "events"),
             [&](const Json& event) {
               const auto kind = text_at(event, config.is_gitea ? "type" : "event");
               if (!is_among(kind, {"close", "closed", "reopen", "reopened"})) return;
               who = kind.starts_with("reopen") == issue.open
                         ? std::optional{login_at(event, config.is_gitea ? "user" : "actor")}
                         : std::nullopt;
             });
  if (!who)
    throw Trouble{
        fmt::format("Issue {} is {}, but its events do not say by whom", issue.number, issue.open ? "open" : "closed"),
        Trouble::Reach::task};
  return *who;
}

bool Forge::may_write(const std::string& user) {
  if (user.empty()) return false;
  if (user == rest_.login() || config.trusted_users.contains(to_lower(user))) return true;
  const auto found = rest_.find(fmt::format("/collaborators/{}/permission", percent_encode(user)));
  return is_among(text_at(found, "permission"), {"write", "admin", "owner"});
}

std::vector<Comment> Forge::own_comments(std::int64_t number) {
  std::vector<Comment> comments;
  const auto login = rest_.login();
  rest_.list(fmt::format("/issues/{}/comments", number), [&](const Json& json) {
    if (login_at(json, "user") == login) comments.push_back({json.at("id"), text_at(json, "body")});
  });
  return comments;
}

std::int64_t Forge::comment(std::int64_t number, const std::string& body) {
  return rest_.write("POST", fmt::format("/issues/{}/comments", number), {{"body", body}}).at("id");
}

bool Forge::edit_comment(std::int64_t id, const std::string& body) {
  const auto path = fmt::format("/issues/comments/{}", id);
  const auto there = rest_.find(path);
  if (!there.is_null() && text_at(there, "body") != body) rest_.write("PATCH", path, {{"body", body}});
  return !there.is_null();
}

std::optional<std::string> Forge::head_of(std::int64_t pull) {
  const auto json = rest_.find(fmt::format("/pulls/{}", pull));
  return json.is_null() ? std::nullopt : std::optional{text_at(json.at("head"), "sha")};
}

}  // namespace deflake::bot
