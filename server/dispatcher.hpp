#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "api/routes.hpp"
#include "server/content_encoding.hpp"
#include "server/options.hpp"
#include "server/spool.hpp"

namespace deflake::server {

struct Job {
  const api::Route* route = nullptr;
  api::Request request;
  Spool body;
  ContentEncoding encoding = ContentEncoding::identity;
  bool admitted = false;
};

// Runs handlers away from the network thread. Reads have threads of their own, so they never queue behind an upload,
// and so have large uploads, so that small ones never do.
class Dispatcher {
 public:
  // Is called on a worker thread, which then leaves the job alone.
  using Done = std::function<void(std::optional<api::Response>)>;

  Dispatcher(api::Site& site, const Options& options);
  ~Dispatcher();  // Waits for the jobs under way.

  Spool new_spool() const;
  std::size_t body_limit(const Job& job) const;
  // Logs a failure to hold a body, and makes the answer for it.
  api::Response out_of_room(const std::exception& error) const;

  // Checks the head of a request whose body has yet to be read. It is admitted unless there is an answer.
  void admit(Job& job, Done done);
  // Answers a request that has arrived whole.
  void submit(Job& job, Done done);

 private:
  struct State;
  void decode_and_run(Job& job, Done done);
  api::Response run(Job& job);

  std::unique_ptr<State> state_;
};

}  // namespace deflake::server
