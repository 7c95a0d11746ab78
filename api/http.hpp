#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/error.hpp"
#include "model/parameters.hpp"
#include "model/run.hpp"
#include "model/time.hpp"

namespace deflake::api {

// An HTTP request with its encodings undone.
struct Request {
  std::string method;
  std::vector<std::string> path;  // Its segments.
  std::vector<std::pair<std::string, std::string>> query;
  std::map<std::string, std::string> headers;  // Names are in lower case.
  std::string body;
  std::string origin;  // How the client reached us: "http://localhost:8080".
  Actor actor;
  TimePoint now;

  // Empty if absent.
  std::string header(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
};

// An RFC 9457 problem.
Response problem(int status, const std::string& detail);
Response problem(const Error& error);

}  // namespace deflake::api
