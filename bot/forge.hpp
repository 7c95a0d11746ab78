#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bot/rest.hpp"

namespace deflake::bot {

struct Issue {
  std::int64_t number = 0;
  std::string title;
  std::string body;
  std::string author;
  bool open = true;
};

struct Comment {
  std::int64_t id = 0;
  std::string body;
};

// A repository's issues, the same on GitHub and on Gitea. All that fails throws.
class Forge {
 public:
  Forge(const TrackerConfig& its_config, Http& http) : config{its_config}, rest_{its_config, http} {}

  // Nullopt where it was deleted or moved, or is a pull request.
  std::optional<Issue> issue(std::int64_t number);
  // Those that changed since then, or without a time all that are open.
  Rest::Listed issues(std::optional<TimePoint> since, const std::string& etag,
                      const std::function<void(const Issue&)>& use);
  std::vector<Issue> own_issues(TimePoint since);
  bool is_own(const Issue& issue) { return issue.author == rest_.login(); }

  Issue create(const std::string& title, const std::string& body, const std::set<std::string>& labels);
  // Sends what differs.
  Issue update(const Issue& was, const Issue& wanted);
  // Who last closed it, or reopened it, to leave it as it is.
  std::string who_set_state(const Issue& issue);
  bool may_write(const std::string& user);

  std::vector<Comment> own_comments(std::int64_t number);
  std::int64_t comment(std::int64_t number, const std::string& body);
  // False where it is gone.
  bool edit_comment(std::int64_t id, const std::string& body);

  // Its newest commit. Nullopt where there is no such pull request.
  std::optional<std::string> head_of(std::int64_t pull);

  const TrackerConfig& config;

 private:
  Rest::Listed list_issues(const std::string& query, const std::string& etag,
                           const std::function<void(const Issue&)>& use);
  Json label_ids(const std::set<std::string>& labels);

  Rest rest_;
};

}  // namespace deflake::bot
