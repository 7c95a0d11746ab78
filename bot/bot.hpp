#pragma once

#include "bot/config.hpp"
#include "model/trackers/outbox.hpp"
#include "service/service.hpp"
#include "util/http.hpp"

namespace deflake::bot {

// Each project with the name of a channel that it has.
std::vector<std::pair<std::string, std::string>> channels_of(const Config& config);

std::map<std::string, service::ForgeFacts> forge_facts_of(const Config& config);

// Follows the decision log to trackers and destinations for as long as it lives, on threads of its own: one for each
// tracker's address, since a rate limit covers all its repositories, and one for each destination.
class Bot {
 public:
  // `address` is how people reach the server. The other two must outlive it.
  Bot(const service::Service& service, const Config& config, const std::string& address);
  ~Bot();

  // Only one server may have started it. On the others it only takes webhooks.
  void start();

  Result<void> take_webhook(const service::Call& call, const HttpHeaders& headers, const std::string& body) const;
  // At once, past the channel's queue, and on the caller's thread.
  Result<TestMessage> send_test_message(const service::Call& call, const std::string& channel) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deflake::bot
