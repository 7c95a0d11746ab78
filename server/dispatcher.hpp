#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "api/routes.hpp"
#include "server/content_encoding.hpp"
#include "server/spool.hpp"
#include "service/service.hpp"

namespace deflake::server {

// A request that has arrived whole.
struct Job {
  const api::Route* route = nullptr;
  api::Request request;
  Spool body;
  ContentEncoding encoding = ContentEncoding::identity;
};

// Logs a failure to hold a body, and makes the answer for it.
api::Response out_of_room(const std::exception& error);

// Runs handlers away from the network thread. Reads have threads of their own, so they never queue behind an upload.
class Dispatcher {
 public:
  Dispatcher(const service::Service& service, std::filesystem::path spool_folder);
  ~Dispatcher();  // Waits for the jobs under way.

  Spool new_spool() const;
  std::size_t body_limit(const api::Route& route) const;

  // `done` is called on a worker thread.
  void submit(Job job, std::function<void(api::Response)> done);

 private:
  struct State;
  api::Response run(Job& job);

  std::unique_ptr<State> state_;
};

}  // namespace deflake::server
