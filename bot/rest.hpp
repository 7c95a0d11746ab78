#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "bot/config.hpp"
#include "bot/http.hpp"

namespace deflake::bot {

using Json = nlohmann::json;

// Requests to GitHub or Gitea: signed in, one at a time, and within their limits. All that fails throws Trouble.
class Rest {
 public:
  Rest(const TrackerConfig& config, Http& http) : config_{config}, http_{http} {}

  // The name under which it writes.
  const std::string& login();

  // `path` is below the repository's. Null where that thing is gone, though the repository is there.
  Json find(const std::string& path);
  Json get(const std::string& path);
  Json write(const std::string& method, const std::string& path, const Json& body);

  struct Listed {
    bool changed = true;  // False where the first page still has the ETag that was given.
    std::string etag;
    std::optional<TimePoint> time;  // By the tracker's own clock, before any item was read.
  };
  // Calls `use` with each item of every page.
  Listed list(const std::string& path, const std::function<void(const Json&)>& use, const std::string& etag = "");

 private:
  std::string url_of(const std::string& path) const { return config_.api_url + "/repos/" + config_.repository + path; }
  std::string credential();
  Json as_app(const std::string& method, const std::string& url);
  HttpReply send(HttpRequest request, const std::string& token);
  Json content_of(const HttpRequest& request, const HttpReply& reply);
  void pace_write();

  const TrackerConfig& config_;
  Http& http_;
  std::string login_;
  std::string installation_token_;
  TimePoint token_expires_;
  TimePoint exhausted_until_;
  std::deque<TimePoint> writes_;  // Those of the past hour.
};

}  // namespace deflake::bot
