#pragma once

#include "bot/forges/rest.hpp"
#include "detectors/trackers/issue_sync.hpp"

namespace deflake::bot {

// GitHub's API, as far as its imitators have it too.
class GitHubLike : public RestForge, public CodeHost {
 public:
  std::string login() override {
    if (login_.empty()) login_ = ask_login();
    return login_;
  }

  std::optional<Issue> issue(std::int64_t number) override {
    const auto json = find(fmt::format("/issues/{}", number));
    if (json.is_null() || is_pull(json)) return std::nullopt;
    if (json.at("number") != number) throw DeliveryError{"The tracker sent another issue than was asked for"};
    return issue_from(json);
  }

  Poll issues(std::optional<TimePoint> since, const std::string& tag,
              const std::function<void(const Issue&)>& use) override {
    return list_issues(since ? "state=all&since=" + in_seconds(*since) : "state=open", tag, use);
  }

  std::vector<Issue> own_issues(TimePoint since) override {
    std::vector<Issue> found;
    const auto query =
        fmt::format("state=all&{}={}&since={}", spelling_.by_author, percent_encode(login()), in_seconds(since));
    list_issues(query, "", [&](const Issue& listed) {
      if (listed.author == login()) found.push_back(listed);
    });
    return found;
  }

  Issue create(const std::string& title, const std::string& body, const std::set<std::string>& labels) override {
    return issue_from(write("POST", "/issues", {{"title", title}, {"body", body}, {"labels", labels_json(labels)}}));
  }

  Issue update(const Issue& was, const Issue& wanted) override {
    auto changes = Json::object();
    if (wanted.title != was.title) changes["title"] = wanted.title;
    if (wanted.body != was.body) changes["body"] = wanted.body;
    if (wanted.open != was.open) {
      changes["state"] = wanted.open ? "open" : "closed";
      if (spelling_.has_state_reason) changes["state_reason"] = wanted.open ? "reopened" : "completed";
    }
    return issue_from(write("PATCH", fmt::format("/issues/{}", was.number), changes));
  }

  // The event names no pull request that closed it, but one that refers to the issue has the time of its merge.
  std::optional<StateChange> who_set_state(const Issue& issue) override {
    std::optional<StateChange> change;
    TimePoint changed;
    TimePoint changed_before;
    std::vector<TimePoint> merges;
    const auto take = [&](const Json& event) {
      if (const auto merged = time_of_merge(event)) merges.push_back(*merged);
      const auto kind = text_at(event, spelling_.event_kind);
      if (!is_among(kind, {"close", "closed", "reopen", "reopened"})) return;
      changed_before = std::exchange(changed, parse_time(text_at(event, "created_at")).value_or(TimePoint{}));
      change.reset();
      if (kind.starts_with("reopen") == issue.open)
        change = {login_at(event, spelling_.event_user), !text_at(event, "commit_id").empty(),
                  text_at(event, "/actor/type") == "Bot"};
    };
    list(fmt::format("/issues/{}/timeline", issue.number), take, "", spelling_.timeline_paging);
    if (change && !issue.open)
      change->by_merge |= std::ranges::any_of(
          merges, [&](TimePoint merged) { return detectors::is_close_by_merge(merged, changed, changed_before); });
    return change;
  }

  std::vector<Comment> own_comments(Thread thread) override {
    std::vector<Comment> comments;
    const auto own = login();
    list(fmt::format("/issues/{}/comments", thread.number), [&](const Json& json) {
      if (login_at(json, "user") == own) comments.push_back({json.at("id"), text_at(json, "body")});
    });
    return comments;
  }

  std::int64_t comment(Thread thread, const std::string& body) override {
    return write("POST", fmt::format("/issues/{}/comments", thread.number), {{"body", body}}).at("id");
  }

  bool edit_comment(std::int64_t /*pull*/, std::int64_t id, const std::string& body) override {
    const auto path = fmt::format("/issues/comments/{}", id);
    const auto there = find(path);
    if (!there.is_null() && text_at(there, "body") != body) write("PATCH", path, {{"body", body}});
    return !there.is_null();
  }

  std::optional<std::string> head_of(std::int64_t pull) override {
    const auto json = find(fmt::format("/pulls/{}", pull));
    return json.is_null() ? std::nullopt : std::optional{text_at(json.at("head"), "sha")};
  }

  CodeHost* code_host() override { return this; }

  std::vector<OpenPull> open_pulls(bool all) override {
    std::vector<OpenPull> pulls;
    const auto take = [&](const Json& json) {
      pulls.push_back({{text_at(json, "/head/sha"), json.at("number").get<std::int64_t>()}});
    };
    if (all) return list("/pulls?state=open", take), pulls;
    for (const auto& json : get(fmt::format("/pulls?state=open&{}", spelling_.newest_first))) take(json);
    return pulls;
  }

  static Result<std::optional<IssueEvent>> read_webhook(const TrackerConfig& config, const HttpHeaders& headers,
                                                        const std::string& body) {
    const auto event = read_signed(config, headers, "X-Hub-Signature-256", body);
    if (!event) return fail(event.error());
    const auto action = text_at(*event, "action");
    const auto issue = event->value("issue", Json{});
    if (!equals_ignoring_case(text_at(event->value("repository", Json{}), "full_name"), config.repository) ||
        !issue.contains("number") || !issue.at("number").is_number_integer() || event->contains("comment") ||
        !is_among(action, {"opened", "edited", "closed", "reopened", "deleted", "transferred"})) {
      return std::nullopt;
    }
    return IssueEvent{{issue.at("number"), text_at(issue, "title"), text_at(issue, "body")},
                      action == "edited" ? std::optional{login_at(*event, "sender")} : std::nullopt};
  }

 protected:
  // Where they differ.
  struct Spelling {
    const char* accept;
    const char* page_size;
    const char* without_pulls;  // Ends the query of a list of issues.
    const char* by_author;      // The parameter that filters it.
    const char* event_kind;     // The two fields of an event in an issue's timeline.
    const char* event_user;
    const char* newest_first;  // Sorts pull requests by their last change.
    Paging timeline_paging;
    bool has_state_reason;
    std::size_t writes_an_hour;
  };
  GitHubLike(const TrackerConfig& its_config, Sender& sender, const Spelling& spelling)
      : RestForge{its_config,
                  sender,
                  {"/repos/" + its_config.repository, spelling.accept, spelling.page_size, spelling.writes_an_hour}},
        spelling_{spelling} {}

  std::string path_of(const Json& repository) const override {
    return "/repos/" + repository.at("full_name").get<std::string>();
  }

  static bool allows_writing(const Json& permission) {
    return permission == "write" || permission == "admin" || permission == "owner";
  }
  static std::string permission_path(const std::string& user) {
    return fmt::format("/collaborators/{}/permission", percent_encode(user));
  }

  void post_plain_status(const std::string& commit, const CommitStatus& status) {
    const auto* const state = status.state == Status::passed   ? "success"
                              : status.state == Status::failed ? "failure"
                                                               : "pending";
    write("POST", "/statuses/" + commit,
          {{"context", status_name}, {"state", state}, {"description", status.reason}, {"target_url", status.url}});
  }

  // When the pull request or commit that this event of a timeline tells of was merged.
  virtual std::optional<TimePoint> time_of_merge(const Json& event) const = 0;

  virtual std::string ask_login() { return get("~/user").at("login"); }

  // As a new issue takes them.
  virtual Json labels_json(const std::set<std::string>& labels) { return labels; }

 private:
  // A deleted user is null.
  static std::string login_at(const Json& object, const char* key) {
    return text_at(object.value(key, Json{}), "login");
  }

  static bool is_pull(const Json& json) { return !json.value("pull_request", Json{}).is_null(); }

  static Issue issue_from(const Json& json) {
    const auto state = text_at(json, "state");
    if (!is_among(state, {"open", "closed"}))
      throw DeliveryError{"The tracker sent an issue that is neither open nor closed"};
    return {json.at("number"),      json.at("title"), text_at(json, "body"),
            login_at(json, "user"), state == "open",  !value_at(json, "assignees").empty()};
  }

  Poll list_issues(const std::string& query, const std::string& tag, const std::function<void(const Issue&)>& use) {
    const auto take = [&](const Json& json) {
      if (!is_pull(json)) use(issue_from(json));
    };
    return list("/issues?" + query + spelling_.without_pulls, take, tag);
  }

  Spelling spelling_;
  std::string login_;
};

}  // namespace deflake::bot
