#pragma once

#include "api/routes.hpp"
#include "server/http/content_encoding.hpp"
#include "server/http/memory_budget.hpp"
#include "server/http/workers.hpp"
#include "server/options.hpp"

namespace deflake::server {

struct Job {
  const api::Route* route = nullptr;
  api::Request request;
  Spool body;
  ContentEncoding encoding = ContentEncoding::identity;
  bool admitted = false;
};

// Runs handlers off the network thread. Reads have threads of their own, so they never queue behind an upload,
// and so have large uploads, so that small ones never do.
class Dispatcher {
 public:
  // Is called on a worker thread, which then leaves the job alone.
  using Done = std::function<void(std::optional<api::Response>)>;

  Dispatcher(api::ServerState& server, const Options& options);
  ~Dispatcher();  // Waits for the jobs under way.

  Spool new_spool() { return Spool{spool_space_}; }
  std::size_t body_limit(const Job& job) const;
  // Logs a failure to hold a body, and makes the answer for it.
  api::Response out_of_room(const std::exception& error) const;

  // Checks the head of a request whose body has yet to be read. It is admitted unless there is an answer.
  void admit(Job& job, Done done);
  // Answers a request that has arrived whole.
  void submit(Job& job, Done done);

 private:
  void decode_and_run(Job& job, Done done);
  api::Response run(Job& job);

  api::ServerState& server_;
  bool shared_;  // The database is.
  SpoolSpace spool_space_;
  MemoryBudget budget_;
  boost::asio::thread_pool readers_;
  Workers writers_;
  Workers large_writers_;
};

}  // namespace deflake::server
