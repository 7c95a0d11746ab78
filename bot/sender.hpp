#pragma once

#include <stop_token>

#include "model/trackers/outbox.hpp"
#include "util/http.hpp"

namespace deflake::bot {

// The server is stopping.
struct Stopped {};

// One thread's way out. Both calls throw Stopped.
class Sender {
 public:
  explicit Sender(const std::stop_token& stop);

  // A body is JSON. Throws DeliveryError where there is no answer.
  HttpReply send(HttpRequest request);
  void wait(Duration span) const;

 private:
  std::stop_token stop_;
  HttpClient http_;
};

}  // namespace deflake::bot
