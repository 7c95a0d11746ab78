#pragma once

#include "client/process.hpp"
#include "model/runs/parameters.hpp"

namespace deflake::client {

// How to reach the server, and where to keep things for when it is down. Empty text stands for the default.
struct Options {
  std::string server;
  std::string project;
  std::string token;
  std::string cacert;
  std::string cache_dir;
  double timeout = 10;
  bool retries = true;
  bool as_this_job = true;  // Without a token, the CI job's own is shown.
};

struct Request {
  std::string method = "GET";
  std::string path;  // Below the project's, or without a project below /api/v1.
  Parameters query;
  std::string body;
  std::string idempotency_key;
};

struct Reply {
  int status = 0;  // 0 where there was no answer.
  std::string body;
  std::string error;         // What went wrong, in words, unless it is ok.
  bool is_deflakes = false;  // The error is, and not that of a proxy.

  bool ok() const { return error.empty(); }
  // The request itself is at fault, so sending it again would not help.
  bool is_refusal() const { return status == 400 || status == 413 || status == 415 || status == 422; }
  bool is_denial() const { return status == 401 || status == 403; }
  // As after an outage. A proxy says all sorts of things while it has no server behind it.
  bool may_succeed_later() const {
    return status == 408 || status == 429 || status >= 500 || (!is_deflakes && !is_refusal() && !is_denial());
  }
};

// One project on one server, through libcurl, which honours the usual proxy variables.
// Failed requests share one allowance of time, so that a command is never held up for longer in all.
class Connection {
 public:
  Connection(const Options& options, std::string project);

  // Retries with backoff, using at most this share of the time that is left. Only an answer in JSON is ok.
  Reply send(const Request& request, double share = 1);

  // The answer, unless that is an error.
  Result<std::string> ask(const Request& request);

  const std::string& server() const { return server_; }
  const std::string& project() const { return project_; }

 private:
  Reply send_once(const Request& request, const std::string& body, Seconds patience, Seconds& retry_after) const;

  std::string server_;
  std::string project_;
  std::string token_;
  std::string cacert_;
  Seconds allowance_;
  bool retries_;
  bool as_this_job_;
};

}  // namespace deflake::client
