#pragma once

#include <nlohmann/json.hpp>

#include "bot/forges/forge.hpp"

namespace deflake::bot {

using Json = nlohmann::json;

// Null where it is absent, or where `object` is none. A key that begins with a slash is a JSON pointer.
Json value_at(const Json& object, const char* key);
// Empty where it is absent or no text.
std::string text_at(const Json& object, const char* key);
// Nullopt where it is absent or no time.
std::optional<TimePoint> time_at(const Json& object, const char* key);
// For a query.
std::string in_seconds(TimePoint time);

// The body of a webhook, if this header has its HMAC.
Result<Json> read_signed(const TrackerConfig& config, const HttpHeaders& headers, const std::string& header,
                         const std::string& body);

// The tracker has understood a request, and will not do it.
struct Refusal : DeliveryError {
  Refusal(const std::string& what, int its_status) : DeliveryError{what, Reach::task}, status{its_status} {}

  int status;
};

// What the trackers with a REST API in JSON share: requests one at a time, pages, rate limits, and following a
// repository that was renamed. A path is below the repository's address, or with "~" in front below the API's.
class RestForge : public Forge {
 public:
  std::string repository_id() override { return repository().at("id").dump(); }
  void check_room(detectors::Urgency urgency) override;

 protected:
  struct Api {
    std::string repository_path;  // Below the API's address.
    std::string accept = "application/json";
    std::string page_size;           // The parameter that asks for the largest pages.
    std::size_t writes_an_hour = 0;  // Of an account. 0 for no limit.
  };
  RestForge(const TrackerConfig& its_config, Sender& sender, Api api);
  ~RestForge() override;

  // It is then addressed as its record says.
  virtual Json repository();
  virtual std::string path_of(const Json& repository) const = 0;

  Json get(const std::string& path);
  // Null where that thing is gone, though the repository is there.
  Json find(const std::string& path);
  // Null where the answer has one of these statuses.
  Json get_unless(const std::string& path, std::initializer_list<int> statuses);
  Json write(const std::string& method, const std::string& path, const Json& body);

  // Calls `use` with each item of every page. Some lists have pages but no `Link` to the next.
  enum class Paging { by_link, by_number };
  Poll list(const std::string& path, const std::function<void(const Json&)>& use, const std::string& etag = "",
            Paging paging = Paging::by_link);
  // For any address of the API. A GET follows a redirect within it.
  Json call(HttpRequest request, const std::string& credential);

  // The value of the Authorization header.
  virtual std::string authorization() { return "Bearer " + config.token; }
  virtual void on_unauthorised() {}

  const TrackerConfig& config;
  std::optional<TimePoint> time_of_answer;  // The last one's, by the tracker's own clock.

 private:
  std::string url_of(const std::string& path) const;
  HttpReply send(HttpRequest request, const std::string& credential);
  // Sets the request's address.
  HttpReply send_to(const std::string& path, HttpRequest& request);
  Json content_of(const HttpRequest& request, const HttpReply& reply) const;

  Sender& sender_;
  Api api_;
  TimePoint exhausted_until_;
  TimePoint last_write_;
};

}  // namespace deflake::bot
