#include <absl/strings/escaping.h>

#include "bot/forges/adf.hpp"
#include "model/trackers/issue_name.hpp"

namespace deflake::bot {
namespace {

constexpr auto issue_fields = "summary,description,status,creator,assignee,project";

// Jira Cloud. An issue's number is that in its key, and a user's name is an account's id.
class Jira final : public RestForge {
 public:
  Jira(const TrackerConfig& its_config, Sender& sender)
      : RestForge{its_config, sender, {.repository_path = "/project/" + its_config.repository}} {}

  std::string login() override {
    if (login_.empty()) check_token();
    return login_;
  }

  // Everyone with a licence may edit by default, while those who work in the project can be assigned.
  bool may_write(const std::string& user) override { return assignable("accountId", user) == user; }

  std::string shown_name(const std::string& user) const override {
    return names_.contains(user) ? names_.at(user) : user;
  }

  std::optional<Issue> issue(std::int64_t number) override {
    const auto json = find(fmt::format("{}?fields={}", path_to(number), issue_fields));
    // One that was moved answers under its new key.
    if (json.is_null() || value_at(json, "/fields/project/id") != id_) return std::nullopt;
    const auto found = issue_from(json);
    return found.number == number ? std::optional{found} : std::nullopt;
  }

  // A time would be read in the account's own zone. The search lags behind changes, so it looks further back.
  Poll issues(std::optional<TimePoint> since, const std::string& /*tag*/,
              const std::function<void(const Issue&)>& use) override {
    check_token();
    const auto now = time_of_answer;
    search(since ? fmt::format("updated >= -{}m", minutes_since(*since) + search_lag) : "statusCategory != Done", use);
    return {.time = now};
  }

  // The search may not show the newest yet, but each answers to its key at once.
  std::vector<Issue> own_issues(TimePoint since) override {
    constexpr int most_deleted_in_a_row = 5;
    check_token();
    std::vector<Issue> found;
    const auto take = [&](const Issue& one) {
      if (one.author == login_) found.push_back(one);
    };
    const auto old = fmt::format("created <= -{}m", search_lag);
    search(fmt::format("creator = currentUser() AND created >= -{}m AND {}", minutes_since(since), old), take);
    const auto newest = value_at(get(search_path(old + " ORDER BY key DESC", 1)), "/issues/0");
    auto number = newest.is_null() ? 0 : issue_from(newest).number;
    for (int missing = 0; missing <= most_deleted_in_a_row; ++missing) {
      if (const auto one = issue(++number)) take(*one), missing = -1;
    }
    return found;
  }

  Issue create(const std::string& title, const std::string& body, const std::set<std::string>& labels) override {
    auto words = Json::array();
    for (const auto& label : labels) words.push_back(replace_all(label, " ", "-"));
    const auto description = document_of(body);
    const auto made = write("POST", "~/issue",
                            {{"fields",
                              {{"project", {{"id", id_}}},
                               {"issuetype", {{"name", config.issue_type.empty() ? "Bug" : config.issue_type}}},
                               {"summary", title},
                               {"description", description},
                               {"labels", words}}}});
    return existing(number_in(made));
  }

  Issue update(const Issue& was, const Issue& wanted) override {
    const auto path = path_to(was.number);
    auto fields = Json::object();
    if (wanted.title != was.title) fields["summary"] = wanted.title;
    if (wanted.body != was.body)
      fields["description"] =
          document_of(wanted.body, value_at(get(path + "?fields=description"), "/fields/description"));
    // Some workflows allow no edit while it is closed.
    if (wanted.open && !was.open) move(path, true);
    if (!fields.empty()) write("PUT", path, {{"fields", fields}});
    if (!wanted.open && was.open) move(path, false);
    return existing(was.number);
  }

  // What closes an issue by itself is a rule that follows a merge, and so makes a claim.
  std::optional<StateChange> who_set_state(const Issue& issue) override {
    std::optional<StateChange> change;
    read_history(issue, [&](const Json& item, const Json& author) {
      if (text_at(item, "field") != "status" || is_done(text_at(item, "from")) == is_done(text_at(item, "to"))) return;
      const bool by_app = text_at(author, "accountType") == "app";
      change.reset();
      if (is_done(text_at(item, "to")) != issue.open) change = {account_in(author), by_app && !issue.open, by_app};
    });
    return change;
  }

  std::string who_edited(const Issue& issue) override {
    std::string editor;
    read_history(issue, [&](const Json& item, const Json& author) {
      if (is_among(text_at(item, "field"), {"summary", "description"})) editor = account_in(author);
    });
    return editor;
  }

  // A name on another service says nothing of who that is here.
  bool assign(const Issue& issue, const std::string& user) override {
    const auto account = assignable(contains(user, "@") ? "query" : "accountId", user);
    if (!account.empty()) write("PUT", path_to(issue.number) + "/assignee", {{"accountId", account}});
    return !account.empty();
  }

  std::vector<Comment> own_comments(Thread thread) override {
    std::vector<Comment> comments;
    const auto own = login();
    read_pages(path_to(thread.number) + "/comment", "comments", [&](const Json& json) {
      if (text_at(json, "/author/accountId") == own) comments.push_back({id_in(json), markdown_of(json.at("body"))});
    });
    return comments;
  }

  std::int64_t comment(Thread thread, const std::string& body) override {
    return id_in(write("POST", path_to(thread.number) + "/comment", {{"body", document_of(body)}}));
  }

  static Result<std::optional<IssueEvent>> read_webhook(const TrackerConfig& config, const HttpHeaders& headers,
                                                        const std::string& body) {
    const auto event = read_signed(config, headers, "X-Hub-Signature", body);
    if (!event) return fail(event.error());
    const auto name = parse_issue_name(text_at(*event, "/issue/key"));
    if (!name || name->key != config.repository || !text_at(*event, "webhookEvent").starts_with("jira:issue_"))
      return std::nullopt;
    return IssueEvent{{name->number, text_at(*event, "/issue/fields/summary")}};
  }

 private:
  static constexpr std::int64_t search_lag = 10;  // In minutes, at most.

  std::string authorization() override { return "Basic " + absl::Base64Escape(config.user + ":" + config.token); }

  // It answers a token that was revoked as it would a stranger, with nothing found.
  void check_token() { login_ = account_in(get("~/myself")); }

  Json repository() override {
    check_token();
    auto record = RestForge::repository();
    id_ = record.at("id");
    return record;
  }

  std::string path_of(const Json& repository) const override { return "/project/" + text_at(repository, "id"); }
  std::string path_to(std::int64_t number) const { return fmt::format("~/issue/{}-{}", config.repository, number); }

  static std::int64_t minutes_since(TimePoint time) {
    return std::max<std::int64_t>(std::chrono::ceil<std::chrono::minutes>(wall_clock() - time).count(), 0);
  }
  static std::int64_t id_in(const Json& json) { return parse_integer(text_at(json, "id")).value(); }
  static std::int64_t number_in(const Json& json) { return parse_issue_name(text_at(json, "key")).value().number; }

  std::string account_in(const Json& user) {
    auto id = text_at(user, "accountId");
    if (const auto name = text_at(user, "displayName"); !name.empty()) names_[id] = name;
    return id;
  }

  // Empty unless that is just one user who can be assigned.
  std::string assignable(const char* parameter, const std::string& value) {
    const auto found = get_unless(
        fmt::format("~/user/assignable/search?project={}&{}={}", id_, parameter, percent_encode(value)), {400, 404});
    if (found.empty()) check_token();
    return found.size() == 1 ? account_in(found.at(0)) : "";
  }

  Issue issue_from(const Json& json) {
    const auto& fields = json.at("fields");
    const auto category = text_at(fields, "/status/statusCategory/key");
    if (category.empty()) throw DeliveryError{"The tracker sent an issue that is neither open nor closed"};
    return {number_in(json),
            fields.at("summary"),
            markdown_of(value_at(fields, "description")),
            account_in(value_at(fields, "creator")),
            category != "done",
            !value_at(fields, "assignee").is_null()};
  }

  Issue existing(std::int64_t number) {
    if (auto found = issue(number)) return std::move(*found);
    throw DeliveryError{fmt::format("Issue {} cannot be read", number), DeliveryError::Reach::task};
  }

  std::string search_path(const std::string& condition, int most) const {
    return fmt::format("~/search/jql?jql={}&fields={}&maxResults={}",
                       percent_encode(fmt::format("project = {} AND {}", id_, condition)), issue_fields, most);
  }

  void search(const std::string& condition, const std::function<void(const Issue&)>& use) {
    std::set<std::string> tokens;
    for (std::string token; tokens.insert(token).second;) {
      const auto page = get(search_path(condition + " ORDER BY key", 100) +
                            (token.empty() ? "" : "&nextPageToken=" + percent_encode(token)));
      for (const auto& json : page.at("issues")) use(issue_from(json));
      token = text_at(page, "nextPageToken");
    }
  }

  void read_pages(const std::string& path, const char* items, const std::function<void(const Json&)>& use) {
    for (std::size_t start = 0;;) {
      const auto page = get(fmt::format("{}?startAt={}&maxResults=100", path, start));
      std::for_each(page.at(items).begin(), page.at(items).end(), use);
      start += page.at(items).size();
      if (page.at(items).empty() || start >= page.at("total").get<std::size_t>()) return;
    }
  }

  // Each changed field, the oldest first.
  void read_history(const Issue& issue, const std::function<void(const Json& item, const Json& author)>& use) {
    read_pages(path_to(issue.number) + "/changelog", "values", [&](const Json& change) {
      for (const auto& item : change.at("items")) use(item, value_at(change, "author"));
    });
  }

  bool is_done(const std::string& status) {
    if (!categories_.contains(status))
      categories_[status] = text_at(find("~/status/" + percent_encode(status)), "/statusCategory/key");
    return categories_[status] == "done";
  }

  // Each workflow has its own transitions. Of those that close, some say that nothing was done.
  void move(const std::string& path, bool open) {
    const auto rank = [&](const Json& transition) {
      const auto category = text_at(transition, "/to/statusCategory/key");
      if ((category == "done") == open) return 0;
      return category == "new" || is_among(to_lower(text_at(transition, "/to/name")), {"done", "resolved", "closed"})
                 ? 2
                 : 1;
    };
    const auto offered = get(path + "/transitions").at("transitions").get<std::vector<Json>>();
    const auto best = std::ranges::max_element(offered, {}, rank);
    if (best == offered.end() || rank(*best) == 0)
      throw DeliveryError{
          fmt::format("The workflow has no transition that {} {}", open ? "reopens" : "closes", base_name(path)),
          DeliveryError::Reach::task};
    write("POST", path + "/transitions", {{"transition", {{"id", best->at("id")}}}});
  }

  std::string id_;  // The project's.
  std::string login_;
  std::map<std::string, std::string> names_;       // By account.
  std::map<std::string, std::string> categories_;  // By status.
};

}  // namespace

ForgeKind jira_kind() {
  return {.name = "jira",
          .repository_pattern = R"(^[A-Z][A-Z0-9_]+$)",
          .repository_form = "the project's key, such as SHOP",
          .issues_url = "{url}/browse/{repository}-",
          .write_gap = std::chrono::milliseconds{500},
          .hosts_code = false,
          .needs_user = true,
          .api_url = [](const std::string& url) { return url + "/rest/api/3"; },
          .connect = connect_to<Jira>,
          .read_webhook = Jira::read_webhook};
}

}  // namespace deflake::bot
