#include "bot/forges/github_like.hpp"

namespace deflake::bot {
namespace {

class Gitea final : public GitHubLike {
 public:
  Gitea(const TrackerConfig& its_config, Sender& sender)
      : GitHubLike{its_config,
                   sender,
                   {.accept = "application/json",
                    .page_size = "limit=50",
                    .without_pulls = "&type=issues",
                    .by_author = "created_by",
                    .event_kind = "type",
                    .event_user = "user",
                    .newest_first = "sort=recentupdate",
                    .timeline_paging = Paging::by_number,
                    .has_state_reason = false,
                    .writes_an_hour = 0}} {}

  // Only an admin may ask for a user's permission, and the answer leaves out what a team may do in single units. Those
  // who can be assigned are the writers, and the members of any team that can read pull requests.
  bool may_write(const std::string& user) override {
    if (allows_writing(value_at(get_unless(permission_path(user), {403, 404}), "permission"))) return true;
    if (assignable(user).empty()) return false;
    bool all_teams_write = true;
    for (const auto& team : get_unless("/teams", {405})) {
      const bool writes_code = allows_writing(value_at(team, "/units_map/repo.code"));
      all_teams_write &= writes_code;
      const auto member = fmt::format("~/teams/{}/members/{}", team.at("id").dump(), percent_encode(user));
      if (writes_code && !get_unless(member, {403, 404}).is_null()) return true;
    }
    return all_teams_write;
  }

  bool assign(const Issue& issue, const std::string& user) override {
    const auto login = assignable(user);
    if (!login.empty()) write("PATCH", fmt::format("/issues/{}", issue.number), {{"assignees", Json::array({login})}});
    return !login.empty();
  }

  // For a commit that it lacks, it would answer as if it were down.
  bool post_status(const StatusPlace& place, const CommitStatus& status) override {
    if (find(fmt::format("/git/commits/{}?stat=false&files=false&verification=false", place.commit)).is_null())
      return false;
    post_plain_status(place.commit, status);
    return true;
  }

 private:
  // The login of the user with this name or address. Empty where that is no one who can be assigned.
  std::string assignable(const std::string& user) {
    for (const auto& one : get("/assignees")) {
      if (equals_ignoring_case(text_at(one, "login"), user) || equals_ignoring_case(text_at(one, "email"), user))
        return one.at("login");
    }
    return "";
  }

  std::optional<TimePoint> time_of_merge(const Json& event) const override {
    if (text_at(event, "type") == "commit_ref") return time_at(event, "created_at");
    return text_at(event, "ref_action") == "closes" ? time_at(event, "/ref_issue/pull_request/merged_at")
                                                    : std::nullopt;
  }

  // It takes only the ids of labels that exist, in the repository or in its organisation.
  Json labels_json(const std::set<std::string>& labels) override {
    std::map<std::string, Json> known;
    const auto take = [&](const Json& label) { known.emplace(text_at(label, "name"), label.at("id")); };
    list("/labels", take, "", Paging::by_number);
    if (std::ranges::any_of(labels, [&](const std::string& name) { return !known.contains(name); })) {
      const auto of_owner = fmt::format("~/orgs/{}/labels", text_at(repository(), "/owner/login"));
      if (!get_unless(of_owner + "?limit=1", {403, 404}).empty()) list(of_owner, take, "", Paging::by_number);
    }
    auto ids = Json::array();
    for (const auto& name : labels) {
      if (!known.contains(name))
        known[name] = write("POST", "/labels", {{"name", name}, {"color", "#d98a0b"}}).at("id");
      ids.push_back(known[name]);
    }
    return ids;
  }
};

}  // namespace

ForgeKind gitea_kind() {
  return {.name = "gitea",
          .api_url = [](const std::string& url) { return url + "/api/v1"; },
          .connect = connect_to<Gitea>,
          .read_webhook = Gitea::read_webhook};
}

}  // namespace deflake::bot
