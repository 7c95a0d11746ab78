#pragma once

#include <functional>

#include <nlohmann/json_fwd.hpp>

#include "detectors/trackers/grouping.hpp"
#include "util/error.hpp"

namespace deflake::bot {

struct ForgeKind;

// Only the server's config file names these, so only its admin chooses where requests go.

// Where a project has its issues, its code, or both.
struct TrackerConfig {
  const ForgeKind* kind = nullptr;
  std::string api_url;
  std::string repository;
  detectors::IssuePolicy policy;
  bool has_issues = true;
  std::string token;
  std::string user;     // Whose token it is, where the tracker must be told.
  std::string app_id;   // With `app_key`, instead of a token.
  std::string app_key;  // PEM.
  std::string webhook_secret;
  std::vector<std::string> labels{"flaky-test"};
  std::map<std::string, std::string> platform_labels;
  std::set<std::string> trusted_users;           // In lower case.
  std::map<std::string, std::string> assignees;  // From an owner, in lower case, to the tracker's user.
  std::string issue_type;
  bool comments_on_pulls = true;
  bool posts_statuses = false;
  std::chrono::milliseconds poll{60'000};
  std::chrono::milliseconds batch{5'000};
  std::chrono::milliseconds wait_for_cause{0};  // Before an automatic listing gets its issue without one.
  std::chrono::milliseconds write_gap{};
};

struct Destination {
  std::string name;
  bool is_slack = false;
  std::string url;
  std::string secret;
  std::set<std::string> events;     // Decisions' actions, "silent", "owned" and "digest".
  std::vector<std::string> owners;  // Only their tests are told of. Empty for all.
  std::chrono::milliseconds batch{10'000};
};

struct ProjectConfig {
  std::optional<TrackerConfig> tracker;
  std::optional<TrackerConfig> code;  // Where that is not on the tracker.
  std::vector<Destination> destinations;
};

using Config = std::map<std::string, ProjectConfig>;

constexpr auto tracker_channel = "tracker";
constexpr auto code_channel = "code";

// Gives the text of a file that the config names. `invalid` where it is not UTF-8.
using ReadFile = std::function<Result<std::string>(const std::string& path)>;

Result<TrackerConfig> parse_tracker(const nlohmann::json& table, const ReadFile& read_file);
Result<TrackerConfig> parse_code_host(const nlohmann::json& table, const ReadFile& read_file);
Result<Destination> parse_destination(const nlohmann::json& table, const ReadFile& read_file);

}  // namespace deflake::bot
