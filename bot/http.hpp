#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "util/time.hpp"

namespace deflake::bot {

// Outgoing work could not be done now. Its text is shown to a project's readers, so it holds no secret.
struct Trouble : std::runtime_error {
  enum class Reach { channel, task };

  explicit Trouble(const std::string& what, Reach its_reach = Reach::channel, TimePoint wait_until = {})
      : std::runtime_error{what}, reach{its_reach}, not_before{wait_until} {}

  Reach reach;
  TimePoint not_before;
};

// The server is stopping.
struct Stopped {};

struct HttpRequest {
  std::string method;
  std::string url;
  std::vector<std::string> headers;
  std::string body;
};

struct HttpReply {
  std::int64_t status = 0;
  std::map<std::string, std::string> headers;  // Names are in lower case.
  std::string body;

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
  // What Retry-After asks for, if anything.
  std::optional<TimePoint> retry_time(TimePoint now) const;
};

// One thread's requests, through libcurl, which honours the usual proxy variables. Both calls throw Stopped.
class Http {
 public:
  explicit Http(std::stop_token stop);

  // Follows no redirect, which would take a credential elsewhere. Throws Trouble where there is no answer.
  HttpReply send(const HttpRequest& request);
  void wait(Duration span) const;

 private:
  std::stop_token stop_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace deflake::bot
