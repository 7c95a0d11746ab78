#include "bot/forges/rest.hpp"
#include "model/object_reader.hpp"
#include "service/projects/secrets.hpp"
#include "util/regex.hpp"

namespace deflake::bot {
namespace {

constexpr std::int64_t developer = 30;  // The least role that may push.

// A line that begins with a slash is a command, and its idea of what lies within code is not Markdown's.
std::string without_commands(std::string text) {
  static const RE2 command{R"((^|\n)(\r*/))"};
  RE2::GlobalReplace(&text, command, R"(\1 \2)");
  return text;
}

class GitLab final : public RestForge, public CodeHost {
 public:
  GitLab(const TrackerConfig& its_config, Sender& sender)
      : RestForge{
            its_config,
            sender,
            {.repository_path = "/projects/" + percent_encode(its_config.repository), .page_size = "per_page=100"}} {}

  std::string login() override {
    if (login_.empty()) login_ = get("~/user").at("username");
    return login_;
  }

  bool may_write(const std::string& user) override { return value_at(member(user), "access_level") >= developer; }

  std::optional<Issue> issue(std::int64_t number) override {
    const auto json = find(fmt::format("/issues/{}", number));
    if (json.is_null() || !value_at(json, "moved_to_id").is_null()) return std::nullopt;
    if (json.at("iid") != number) throw DeliveryError{"The tracker sent another issue than was asked for"};
    return issue_from(json);
  }

  Poll issues(std::optional<TimePoint> since, const std::string& tag,
              const std::function<void(const Issue&)>& use) override {
    return list(
        since ? "/issues?updated_after=" + in_seconds(*since) : "/issues?state=opened",
        [&](const Json& json) { use(issue_from(json)); }, tag);
  }

  std::vector<Issue> own_issues(TimePoint since) override {
    std::vector<Issue> found;
    list("/issues?scope=created_by_me&updated_after=" + in_seconds(since),
         [&](const Json& json) { found.push_back(issue_from(json)); });
    return found;
  }

  Issue create(const std::string& title, const std::string& body, const std::set<std::string>& labels) override {
    return issue_from(write(
        "POST", "/issues", {{"title", title}, {"description", without_commands(body)}, {"labels", join(labels, ",")}}));
  }

  Issue update(const Issue& was, const Issue& wanted) override {
    auto changes = Json::object();
    if (wanted.title != was.title) changes["title"] = wanted.title;
    if (wanted.body != was.body) changes["description"] = without_commands(wanted.body);
    if (wanted.open != was.open) changes["state_event"] = wanted.open ? "reopen" : "close";
    return issue_from(write("PUT", fmt::format("/issues/{}", was.number), changes));
  }

  std::optional<StateChange> who_set_state(const Issue& issue) override {
    Json last{{"id", 0}};
    list(fmt::format("/issues/{}/resource_state_events", issue.number), [&](const Json& event) {
      if (event.at("id") > last.at("id")) last = event;
    });
    if (!last.contains("state") || (last.at("state") == "closed") == issue.open) return std::nullopt;
    return StateChange{text_at(last, "/user/username"),
                       !text_at(last, "source_commit").empty() || !value_at(last, "source_merge_request_id").is_null()};
  }

  // Reporters can edit any issue, though they may not write.
  std::string who_edited(const Issue& issue) override {
    std::string editor;
    list(notes_of({Thread::Kind::issue, issue.number}) + "?sort=asc", [&](const Json& note) {
      const auto body = text_at(note, "body");
      if (value_at(note, "system") == true &&
          (contains(body, "changed title from") || body.starts_with("changed the description")))
        editor = text_at(note, "/author/username");
    });
    return editor;
  }

  bool assign(const Issue& issue, const std::string& user) override {
    const auto id = value_at(member(user), "id");
    if (!id.is_null()) write("PUT", fmt::format("/issues/{}", issue.number), {{"assignee_ids", Json::array({id})}});
    return !id.is_null();
  }

  std::vector<Comment> own_comments(Thread thread) override {
    std::vector<Comment> comments;
    const auto own = login();
    list(notes_of(thread) + "?sort=asc", [&](const Json& note) {
      if (text_at(note, "/author/username") == own && value_at(note, "system") != true)
        comments.push_back({note.at("id"), text_at(note, "body")});
    });
    return comments;
  }

  std::int64_t comment(Thread thread, const std::string& body) override {
    return write("POST", notes_of(thread), {{"body", without_commands(body)}}).at("id");
  }

  bool edit_comment(std::int64_t pull, std::int64_t id, const std::string& body) override {
    const auto path = fmt::format("{}/{}", notes_of({Thread::Kind::pull, pull}), id);
    const auto there = find(path);
    if (!there.is_null() && text_at(there, "body") != without_commands(body))
      write("PUT", path, {{"body", without_commands(body)}});
    return !there.is_null();
  }

  CodeHost* code_host() override { return this; }

  std::optional<std::string> head_of(std::int64_t pull) override {
    const auto json = find(fmt::format("/merge_requests/{}", pull));
    return json.is_null() ? std::nullopt : std::optional{text_at(json, "sha")};
  }

  // A pipeline that runs again on one head needs its status again.
  std::vector<OpenPull> open_pulls(bool all) override {
    const auto pipelines = get("/pipelines?per_page=100");
    std::vector<OpenPull> pulls;
    const auto take = [&](const Json& json) {
      OpenPull pull{{text_at(json, "sha"), json.at("iid").get<std::int64_t>()}};
      const auto newest = std::find_if(pipelines.begin(), pipelines.end(), [&](const Json& pipeline) {
        return text_at(pipeline, "sha") == pull.head.commit ||
               text_at(pipeline, "ref").starts_with(fmt::format("refs/merge-requests/{}/", *pull.head.pr));
      });
      if (newest != pipelines.end()) pull.pipeline = newest->at("id").dump();
      pulls.push_back(std::move(pull));
    };
    if (all) return list("/merge_requests?state=opened", take), pulls;
    for (const auto& json : get("/merge_requests?state=opened&order_by=updated_at&per_page=30")) take(json);
    return pulls;
  }

  // A status is a job of a pipeline. One that fits none starts a new pipeline, whose success would hide a failed one.
  std::optional<StatusPlace> place_for(const PushedCommit& pushed, bool has_runs) override {
    const auto request = pushed.pr ? find(fmt::format("/merge_requests/{}", *pushed.pr)) : Json{};
    auto pipeline = text_at(request, "sha") == pushed.commit ? value_at(request, "head_pipeline") : Json{};
    if (!pipeline.is_null() && value_at(pipeline, "project_id") != request.at("target_project_id")) return std::nullopt;
    if (pipeline.is_null()) {
      const auto newest = get("/pipelines?per_page=1&sha=" + pushed.commit);
      if (!newest.empty()) pipeline = newest.at(0);
    }
    if (!pipeline.is_null()) return StatusPlace{pipeline.at("sha"), pipeline.at("id").dump()};
    // Its CI is another system's.
    return has_runs && (!pushed.pr || text_at(request, "sha") == pushed.commit)
               ? std::optional{StatusPlace{pushed.commit}}
               : std::nullopt;
  }

  bool post_status(const StatusPlace& place, const CommitStatus& status) override {
    const auto* const state = status.state == Status::passed   ? "success"
                              : status.state == Status::failed ? "failed"
                              : status.has_runs                ? "running"
                                                               : "pending";
    Json fields{{"name", status_name},
                {"state", state},
                {"description", status.reason},
                {"target_url", shorten(status.url, 255)}};
    if (!place.pipeline.empty()) {
      // It looks for the pipeline among those of a ref, which by default is any branch that has the commit.
      const auto pipeline = find("/pipelines/" + place.pipeline);
      if (pipeline.is_null()) return false;
      fields.update({{"pipeline_id", pipeline.at("id")}, {"ref", pipeline.at("ref")}});
    }
    try {
      write("POST", "/statuses/" + place.commit, fields);
    } catch (const Refusal& refusal) {
      if (refusal.status == 404 && place.pipeline.empty()) return false;
      if (status.state != Status::pending || !contains(refusal.what(), "Cannot transition status")) throw;
    }
    return true;
  }

  static Result<std::optional<IssueEvent>> read_webhook(const TrackerConfig& config, const HttpHeaders& headers,
                                                        const std::string& body) {
    const auto token = headers.find("x-gitlab-token");
    if (token == headers.end() || !service::same_secret(token->second, config.webhook_secret))
      return fail(Errc::forbidden, "X-Gitlab-Token is not the tracker's webhook_secret");
    const auto event = parse_object(body);
    if (!event) return fail(event.error());
    const auto number = value_at(*event, "/object_attributes/iid");
    if (text_at(*event, "object_kind") != "issue" || !number.is_number_integer() ||
        !equals_ignoring_case(text_at(*event, "/project/path_with_namespace"), config.repository))
      return std::nullopt;
    return IssueEvent{{number, text_at(*event, "/object_attributes/title")}};
  }

 private:
  std::string path_of(const Json& repository) const override { return "/projects/" + repository.at("id").dump(); }

  static std::string notes_of(Thread thread) {
    return fmt::format("/{}/{}/notes", thread.kind == Thread::Kind::pull ? "merge_requests" : "issues", thread.number);
  }

  static Issue issue_from(const Json& json) {
    const auto state = text_at(json, "state");
    if (!is_among(state, {"opened", "closed"}))
      throw DeliveryError{"The tracker sent an issue that is neither open nor closed"};
    return {json.at("iid"),
            json.at("title"),
            text_at(json, "description"),
            text_at(json, "/author/username"),
            state == "opened",
            !value_at(json, "assignees").empty()};
  }

  // Also through a group. Null where the user is none.
  Json member(const std::string& user) {
    const auto found =
        get(fmt::format("~/users?{}={}", contains(user, "@") ? "search" : "username", percent_encode(user)));
    return found.size() == 1 ? find("/members/all/" + found.at(0).at("id").dump()) : Json{};
  }

  std::string login_;
};

}  // namespace

ForgeKind gitlab_kind() {
  return {.name = "gitlab",
          .default_url = "https://gitlab.com",
          .repository_pattern = R"(^[\w.-]+(?:/[\w.-]+)+$)",
          .repository_form = "GROUP/NAME",
          .issues_url = "{url}/{repository}/-/issues/",
          .write_gap = std::chrono::seconds{1},
          .api_url = [](const std::string& url) { return url + "/api/v4"; },
          .connect = connect_to<GitLab>,
          .read_webhook = GitLab::read_webhook};
}

}  // namespace deflake::bot
