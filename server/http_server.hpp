#pragma once

#include <memory>
#include <string>

#include "server/dispatcher.hpp"
#include "server/options.hpp"
#include "util/error.hpp"

namespace deflake::server {

// Accepts connections. One thread does all the network work, so nothing here needs a lock.
class HttpServer {
 public:
  // `options` must outlive it.
  static Result<std::unique_ptr<HttpServer>> listen(const Options& options);
  ~HttpServer();

  std::string address() const;
  bool is_loopback() const;

  // Returns after SIGTERM or SIGINT, once every request that had arrived whole is answered.
  void run(api::Site& site, Dispatcher& dispatcher);

 private:
  struct State;
  explicit HttpServer(const Options& options);
  void accept();
  void pause_accepting();
  bool make_room();
  void await_signal();
  void stop();

  std::unique_ptr<State> state_;
};

}  // namespace deflake::server
