#pragma once

#include "api/http.hpp"
#include "server/options.hpp"

namespace deflake::server {

// The log goes to standard error.
void start_log(const Options& options);

// What this thread logs while it lives belongs to the request with this id.
class LogScope {
 public:
  explicit LogScope(const std::string& request_id);
  LogScope(const LogScope&) = delete;
  LogScope& operator=(const LogScope&) = delete;
  ~LogScope();
};

// The sender's X-Request-Id if it is plain and short, and else a new one.
std::string request_id_for(const api::Request& request);

// Has neither the query nor any header, so no secret can reach the log.
void log_request(const api::Request& request, int status, std::chrono::duration<double, std::milli> took);

}  // namespace deflake::server
