#pragma once

#include "model/projects/access.hpp"
#include "model/runs/parameters.hpp"
#include "util/http.hpp"

namespace deflake::api {

// An HTTP request with its encodings undone.
struct Request {
  std::string method;
  std::vector<std::string> path;  // Its segments.
  std::vector<std::pair<std::string, std::string>> query;
  HttpHeaders headers;
  std::string body;
  std::vector<std::pair<std::string, std::string>> form;  // The body's fields, where a page was posted to.
  std::string origin;                                     // How the client reached us: "http://localhost:8080".
  std::string id;
  std::string peer;  // The address that it came from.
  bool from_sso_proxy = false;
  bool is_http_1_0 = false;
  TimePoint now;
  std::function<void(std::size_t)> reserve_memory;  // Waits for room to read a report.

  std::string project;  // Set by find_route; empty where the path names none.
  Identity identity;    // Set by admit, as is the next.
  bool server_is_open = false;

  // Empty if absent.
  std::string header(const std::string& name) const;
  std::string cookie(std::string_view name) const;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
  std::string_view lasting_body;  // In place of `body`: a large one that outlives all requests, which then share it.
};

// For an answer that was given without the database. It has no ETag, and no cache may keep it.
Response marked_stale(Response response);

// An RFC 9457 problem.
Response problem(int status, const std::string& detail);
Response problem(const Error& error);

}  // namespace deflake::api
