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

// Runs handlers off the network thread. Each kind of work has threads of its own, so that a quick one never queues
// behind a slow one, and a project takes only some of each, so that it never holds up another.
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
  SpoolSpace spool_space_;
  MemoryBudget budget_;
  Workers prompt_readers_;  // For what CI jobs and probes wait on: lists, health and admission.
  Workers readers_;
  Workers writers_;
  Workers large_writers_;
};

}  // namespace deflake::server
