#pragma once

#include <functional>

#include <nlohmann/json_fwd.hpp>

#include "detectors/trackers/grouping.hpp"
#include "util/error.hpp"

namespace deflake::bot {

struct ForgeKind;

// Only the server's config file names these, so only its admin chooses where requests go.

struct TrackerConfig {
  const ForgeKind* kind = nullptr;
  std::string api_url;
  std::string repository;
  detectors::IssuePolicy policy;
  std::string token;
  std::string app_id;   // With `app_key`, instead of a token.
  std::string app_key;  // PEM.
  std::string webhook_secret;
  std::vector<std::string> labels{"flaky-test"};
  std::map<std::string, std::string> platform_labels;
  std::set<std::string> trusted_users;  // In lower case.
  bool comments_on_pulls = true;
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
  std::set<std::string> events;  // Decisions' actions, and "silent".
  std::chrono::milliseconds batch{10'000};
};

struct ProjectConfig {
  std::optional<TrackerConfig> tracker;
  std::vector<Destination> destinations;
};

using Config = std::map<std::string, ProjectConfig>;

constexpr auto tracker_channel = "tracker";

// Gives the text of a file that the config names. `invalid` where it is not UTF-8.
using ReadFile = std::function<Result<std::string>(const std::string& path)>;

Result<TrackerConfig> parse_tracker(const nlohmann::json& table, const ReadFile& read_file);
Result<Destination> parse_destination(const nlohmann::json& table, const ReadFile& read_file);

}  // namespace deflake::bot
