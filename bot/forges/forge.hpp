#pragma once

#include "bot/config.hpp"
#include "bot/forges/code_host.hpp"
#include "bot/sender.hpp"
#include "detectors/trackers/retries.hpp"

// The table of trackers. Each line names a file in this folder that defines `ForgeKind NAME_kind()`.
#define DEFLAKE_FORGES(FORGE) \
  FORGE(github)               \
  FORGE(gitea)                \
  FORGE(gitlab)               \
  FORGE(jira)

namespace deflake::bot {

struct Issue {
  std::int64_t number = 0;
  std::string title;
  std::string body;  // Markdown, as are comments.
  std::string author;
  bool open = true;
  bool is_assigned = false;
};

struct StateChange {
  std::string user;
  bool by_merge = false;  // A commit or a pull request that says it fixes the issue has closed it in their name.
  bool by_app = false;    // One that an admin has installed with the right to do that.
};

struct Comment {
  std::int64_t id = 0;
  std::string body;
};

// Issues and pull requests may be numbered apart, and so may their comments.
struct Thread {
  enum class Kind { issue, pull };

  Kind kind = Kind::issue;
  std::int64_t number = 0;
};

// What a reading of all the pages of a list came to.
struct Poll {
  bool changed = true;            // False where the list is still as the given `tag` had it, and was not read.
  std::string tag;                // Empty where the tracker cannot tell that.
  std::optional<TimePoint> time;  // By the tracker's own clock, before any item was read.
};

// One repository in a tracker. It pages, signs in and keeps within the tracker's limits by itself. All that fails
// throws DeliveryError.
class Forge {
 public:
  virtual ~Forge() = default;

  // The repository's, which outlasts a change of its name. It is asked for before anything else.
  virtual std::string repository_id() = 0;
  // The name under which it writes.
  virtual std::string login() = 0;
  virtual bool may_write(const std::string& user) = 0;
  // For people, where a user's own name is a code.
  virtual std::string shown_name(const std::string& user) const { return user; }
  // Throws where the account has written too much of late for such a write.
  virtual void check_room(detectors::Urgency urgency) = 0;

  // Nullopt where it was deleted or moved, or is a pull request.
  virtual std::optional<Issue> issue(std::int64_t number) = 0;
  // Those that changed since then, or without a time all that are open.
  virtual Poll issues(std::optional<TimePoint> since, const std::string& tag,
                      const std::function<void(const Issue&)>& use) = 0;
  virtual std::vector<Issue> own_issues(TimePoint since) = 0;
  virtual Issue create(const std::string& title, const std::string& body, const std::set<std::string>& labels) = 0;
  // Sends only what differs.
  virtual Issue update(const Issue& was, const Issue& wanted) = 0;
  // Who last closed it, or reopened it, to leave it as it is. Nullopt where its history does not say.
  virtual std::optional<StateChange> who_set_state(const Issue& issue) = 0;
  // Who last changed its title or body. Empty where its history does not say.
  virtual std::string who_edited(const Issue& /*issue*/) { return ""; }
  // To a user's name or email address. False where that is no one who can be assigned.
  virtual bool assign(const Issue& issue, const std::string& user) = 0;

  // The oldest first.
  virtual std::vector<Comment> own_comments(Thread thread) = 0;
  virtual std::int64_t comment(Thread thread, const std::string& body) = 0;

  // Null where it has no code.
  virtual CodeHost* code_host() { return nullptr; }

  Writes writes;
};

// A webhook's word that an issue of the repository has changed.
struct IssueEvent {
  Issue issue;                        // Its number, title and body.
  std::optional<std::string> editor;  // Where the change was to its text.
};

// What is known of a tracker before any request.
struct ForgeKind {
  std::string_view name;         // As the config file's `kind`.
  std::string_view default_url;  // Empty where it has none.
  const char* repository_pattern = R"(^[\w.-]+/[\w.-]+$)";
  std::string_view repository_form = "OWNER/NAME";
  std::string_view issues_url = "{url}/{repository}/issues/";  // An issue's page is this and its number.
  Duration write_gap{};
  bool hosts_code = true;
  bool needs_user = false;
  std::string (*api_url)(const std::string& url) = nullptr;
  // Null where it has no apps, which sign in with a key instead of a token.
  bool (*is_app_key)(const std::string& key) = nullptr;
  // Both arguments outlive it.
  std::unique_ptr<Forge> (*connect)(const TrackerConfig& config, Sender& sender) = nullptr;
  // Checks the signature. Nullopt for an event of no interest. Any thread may call it.
  Result<std::optional<IssueEvent>> (*read_webhook)(const TrackerConfig& config, const HttpHeaders& headers,
                                                    const std::string& body) = nullptr;
};

template <class Tracker>
std::unique_ptr<Forge> connect_to(const TrackerConfig& config, Sender& sender) {
  return std::make_unique<Tracker>(config, sender);
}

#define DEFLAKE_DECLARE(name) ForgeKind name##_kind();
DEFLAKE_FORGES(DEFLAKE_DECLARE)
#undef DEFLAKE_DECLARE

inline const std::vector<ForgeKind>& forge_kinds() {
#define DEFLAKE_LIST(name) name##_kind(),
  static const std::vector<ForgeKind> kinds{DEFLAKE_FORGES(DEFLAKE_LIST)};
#undef DEFLAKE_LIST
  return kinds;
}

}  // namespace deflake::bot
