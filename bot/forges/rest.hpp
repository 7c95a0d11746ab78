#pragma once

#include <deque>

#include <nlohmann/json.hpp>

#include "bot/forges/forge.hpp"

namespace deflake::bot {

using Json = nlohmann::json;

// Empty where it is absent or no text.
std::string text_at(const Json& object, const char* key);

// At a JSON pointer. Nullopt where that is absent or no time.
std::optional<TimePoint> time_at(const Json& object, const char* pointer);

// What the trackers with a REST API in JSON share: requests one at a time, pages by `Link`, and rate limits.
class RestForge : public Forge {
 protected:
  struct Api {
    std::string repository_url;
    std::string accept;
    std::string page_size;  // The parameter that asks for the largest pages.
  };
  RestForge(const TrackerConfig& its_config, Sender& sender, Api api);

  // `path` is below the repository's. Null where that thing is gone, though the repository is there.
  Json find(const std::string& path);
  Json write(const std::string& method, const std::string& path, const Json& body);
  // Calls `use` with each item of every page.
  Poll list(const std::string& path, const std::function<void(const Json&)>& use, const std::string& etag = "");
  // For any address of the API.
  Json call(const HttpRequest& request, const std::string& credential);

  // The value of the Authorization header.
  virtual std::string authorization() { return "Bearer " + config.token; }
  virtual void on_unauthorised() {}
  // Throws where another write would be too many, after those of the past hour.
  virtual void check_writes(const std::deque<TimePoint>& /*writes*/) const {}

  const TrackerConfig& config;

 private:
  HttpReply send(HttpRequest request, const std::string& credential);
  Json content_of(const HttpRequest& request, const HttpReply& reply) const;

  Sender& sender_;
  Api api_;
  TimePoint exhausted_until_;
  std::deque<TimePoint> writes_;
};

}  // namespace deflake::bot
