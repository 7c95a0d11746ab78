#pragma once

#include <memory>
#include <string>

#include "model/error.hpp"
#include "server/dispatcher.hpp"
#include "server/options.hpp"

namespace deflake::server {

// Accepts connections. One thread does all the network work, so nothing here needs a lock.
class HttpServer {
 public:
  static Result<std::unique_ptr<HttpServer>> listen(const Options& options);
  ~HttpServer();

  std::string address() const;

  // Returns after SIGTERM or SIGINT, once every request that had arrived whole is answered.
  void run(Dispatcher& dispatcher);

 private:
  struct State;
  explicit HttpServer(const Options& options);
  void accept(Dispatcher& dispatcher);
  void stop();

  std::unique_ptr<State> state_;
};

}  // namespace deflake::server
