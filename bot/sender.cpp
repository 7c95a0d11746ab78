#include "bot/sender.hpp"

#include <cstdlib>
#include <utility>

#include "util/sleep.hpp"

namespace deflake::bot {
namespace {

HttpOptions options_for(const std::stop_token& stop, Duration patience) {
  HttpOptions options{
      .connect_timeout = std::chrono::seconds{10}, .timeout = patience, .largest_reply = std::size_t{32} << 20};
  options.gives_up = [stop](std::int64_t /*moved*/, bool /*body_is_sent*/) { return stop.stop_requested(); };
  return options;
}

}  // namespace

Sender::Sender(const std::stop_token& stop, Duration patience) : stop_{stop}, http_{options_for(stop, patience)} {}

HttpReply Sender::send(HttpRequest request) {
  if (stop_.stop_requested()) throw Stopped{};
  request.headers.emplace_back("Expect:");
  if (!request.body.empty()) request.headers.emplace_back("Content-Type: application/json");
  auto reply = http_.send(request);
  if (reply) return std::move(*reply);
  if (reply.error().kind == HttpError::Kind::given_up) throw Stopped{};
  throw DeliveryError{"There was no answer: " + reply.error().summary};
}

void Sender::wait(Duration span) const {
  if (!sleep_for(stop_, span)) throw Stopped{};
}

}  // namespace deflake::bot
