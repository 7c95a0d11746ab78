#include <cstdlib>

#include <jwt.h>

#include "bot/forges/github_like.hpp"

namespace deflake::bot {
namespace {

// The JSON Web Token by which an App proves itself for a few minutes. Nullopt unless `key` is an RSA key in PEM.
std::optional<std::string> app_token(const std::string& app_id, const std::string& key, TimePoint now) {
  jwt_t* made = nullptr;
  if (jwt_new(&made) != 0) return std::nullopt;
  const std::unique_ptr<jwt_t, decltype(&jwt_free)> jwt{made, jwt_free};
  // It starts a minute early for the sake of GitHub's clock, and may last ten.
  const auto seconds = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  const Json claims{{"iat", seconds - 60}, {"exp", seconds + 480}, {"iss", app_id}};
  const auto* const pem = reinterpret_cast<const unsigned char*>(key.data());
  if (jwt_add_grants_json(made, claims.dump().c_str()) != 0 ||
      jwt_set_alg(made, JWT_ALG_RS256, pem, static_cast<int>(key.size())) != 0) {
    return std::nullopt;
  }
  const std::unique_ptr<char, void (*)(void*)> token{jwt_encode_str(made), std::free};
  return token ? std::optional<std::string>{token.get()} : std::nullopt;
}

// OpenSSL would ask on the terminal for the password of an encrypted key.
bool is_github_app_key(const std::string& key) { return !contains(key, "ENCRYPTED") && app_token("1", key, {}); }

std::string github_api_url(const std::string& url) {
  const bool is_hosted = url == "https://github.com" || url.ends_with(".ghe.com");
  return is_hosted ? replace_all(url, "://", "://api.") : url + "/api/v3";
}

class GitHub final : public GitHubLike {
 public:
  GitHub(const TrackerConfig& its_config, Sender& sender)
      : GitHubLike{its_config,
                   sender,
                   {.accept = "application/vnd.github+json",
                    .page_size = "per_page=100",
                    .without_pulls = "",
                    .by_author = "creator",
                    .event_kind = "event",
                    .event_user = "actor",
                    .newest_first = "sort=updated&direction=desc",
                    .timeline_paging = Paging::by_link,
                    .has_state_reason = true,
                    .writes_an_hour = 480}} {}  // It allows 500.

  bool may_write(const std::string& user) override {
    return allows_writing(value_at(find(permission_path(user)), "permission"));
  }

  // It passes over anyone who cannot be assigned.
  bool assign(const Issue& issue, const std::string& user) override {
    return !contains(user, "@") && !value_at(write("POST", fmt::format("/issues/{}/assignees", issue.number),
                                                   {{"assignees", Json::array({user})}}),
                                             "assignees")
                                        .empty();
  }

  bool post_status(const StatusPlace& place, const CommitStatus& status) override {
    try {
      config.app_id.empty() ? post_plain_status(place.commit, status) : post_check_run(place.commit, status);
      return true;
    } catch (const Refusal& refusal) {
      if (refusal.status != 422 || !contains(refusal.what(), "No commit found")) throw;
      return false;
    }
  }

 private:
  // The newest of its name counts. One that is complete cannot go back to waiting, so each state is a new one.
  void post_check_run(const std::string& commit, const CommitStatus& status) {
    auto annotations = Json::array();
    for (const auto& [path, line, title, message] : status.annotations)
      annotations.push_back({{"path", path},
                             {"start_line", line},
                             {"end_line", line},
                             {"annotation_level", "failure"},
                             {"title", title},
                             {"message", message}});
    Json check{
        {"name", status_name},
        {"head_sha", commit},
        {"details_url", status.url},
        {"status", status.state == Status::pending ? "in_progress" : "completed"},
        {"output",
         {{"title", status.reason}, {"summary", shorten(status.summary, 65'000)}, {"annotations", annotations}}}};
    if (status.state != Status::pending) check["conclusion"] = status.state == Status::passed ? "success" : "failure";
    write("POST", "/check-runs", check);
  }

  std::optional<TimePoint> time_of_merge(const Json& event) const override {
    return time_at(event, "/source/issue/pull_request/merged_at");
  }

  Json as_app(const std::string& method, const std::string& path) {
    return call({method, config.api_url + path, {}, method == "GET" ? "" : "{}"},
                "Bearer " + app_token(config.app_id, config.app_key, wall_clock()).value());
  }

  std::string ask_login() override {
    if (config.app_id.empty()) return GitHubLike::ask_login();
    return as_app("GET", "/app").at("slug").get<std::string>() + "[bot]";
  }

  std::string authorization() override {
    if (config.app_id.empty()) return GitHubLike::authorization();
    if (wall_clock() >= token_expires_) {
      const std::int64_t installation = as_app("GET", "/repos/" + config.repository + "/installation").at("id");
      const auto granted = as_app("POST", fmt::format("/app/installations/{}/access_tokens", installation));
      installation_token_ = granted.at("token");
      std::erase_if(installation_token_, is_control);
      const auto expires = parse_time(granted.at("expires_at").get<std::string>());
      token_expires_ = expires.value_or(TimePoint{}) - std::chrono::minutes{5};
    }
    return "Bearer " + installation_token_;
  }

  void on_unauthorised() override { token_expires_ = {}; }

  std::string installation_token_;
  TimePoint token_expires_;
};

}  // namespace

ForgeKind github_kind() {
  return {.name = "github",
          .default_url = "https://github.com",
          .write_gap = std::chrono::seconds{1},
          .api_url = github_api_url,
          .is_app_key = is_github_app_key,
          .connect = connect_to<GitHub>,
          .read_webhook = GitHub::read_webhook};
}

}  // namespace deflake::bot
