#pragma once

#include <stop_token>

#include "model/trackers/outbox.hpp"
#include "util/http.hpp"

namespace deflake::bot {

// The server is stopping.
struct Stopped {};

// One channel's writes to a forge in the past hour, where it limits those of an account.
struct Writes {
  std::string account;
  std::vector<TimePoint> times;

  friend bool operator==(const Writes&, const Writes&) = default;
};

// One thread's way out. Both calls throw Stopped.
class Sender {
 public:
  explicit Sender(const std::stop_token& stop, Duration patience = std::chrono::seconds{60});

  // A body is JSON. Throws DeliveryError where there is no answer.
  HttpReply send(HttpRequest request);
  void wait(Duration span) const;

  std::vector<const Writes*> writers;  // Of all who write through it.
  std::int64_t deliveries = 0;         // The messages and writes that were taken. Whoever sends one counts it.

 private:
  std::stop_token stop_;
  HttpClient http_;
};

}  // namespace deflake::bot
