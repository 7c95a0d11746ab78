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
                    .has_state_reason = false}} {}

 private:
  std::optional<TimePoint> time_of_merge(const Json& event) const override {
    if (text_at(event, "type") == "commit_ref") return parse_time(text_at(event, "created_at"));
    return text_at(event, "ref_action") == "closes" ? time_at(event, "/ref_issue/pull_request/merged_at")
                                                    : std::nullopt;
  }

  // It takes only the ids of labels that exist.
  Json labels_json(const std::set<std::string>& labels) override {
    std::map<std::string, Json> known;
    list("/labels", [&](const Json& label) { known[text_at(label, "name")] = label.at("id"); });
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
