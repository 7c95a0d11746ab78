#include "api/http.hpp"

#include "wire/responses.hpp"

namespace deflake::api {
namespace {

int status_of(Errc code) {
  switch (code) {
    case Errc::malformed:
      return 400;
    case Errc::unauthorised:
      return 401;
    case Errc::unavailable:
      return 503;
    case Errc::forbidden:
      return 403;
    case Errc::not_found:
      return 404;
    case Errc::conflict:
      return 409;
    case Errc::too_large:
      return 413;
    case Errc::unsupported:
      return 415;
    case Errc::invalid:
      return 422;
  }
  return 500;
}

std::string title_of(int status) {
  static const std::map<int, std::string> titles{{400, "Bad Request"},
                                                 {401, "Unauthorized"},
                                                 {403, "Forbidden"},
                                                 {404, "Not Found"},
                                                 {408, "Request Timeout"},
                                                 {429, "Too Many Requests"},
                                                 {405, "Method Not Allowed"},
                                                 {409, "Conflict"},
                                                 {413, "Content Too Large"},
                                                 {415, "Unsupported Media Type"},
                                                 {422, "Unprocessable Content"},
                                                 {431, "Request Header Fields Too Large"},
                                                 {500, "Internal Server Error"},
                                                 {503, "Service Unavailable"}};
  return titles.at(status);
}

}  // namespace

std::string Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string Request::cookie(std::string_view name) const {
  const auto cookies = header("cookie");
  for (auto pair : split(cookies, ";,")) {
    if (consume(pair, name) && consume(pair, "=")) return std::string{pair};
  }
  return "";
}

Response marked_stale(Response response) {
  std::erase_if(response.headers, [](const auto& header) { return header.first == "ETag"; });
  response.headers.emplace_back("Deflake-Stale", "true");
  response.headers.emplace_back("Warning", R"(110 deflake "Response is Stale")");
  response.headers.emplace_back("Cache-Control", "no-store");
  return response;
}

Response problem(int status, const std::string& detail) {
  Response response{status, wire::problem_json(status, title_of(status), detail), "application/problem+json"};
  if (status == 503) response.headers.emplace_back("Retry-After", "5");
  if (status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

Response problem(const Error& error) { return problem(status_of(error.code), error.detail); }

}  // namespace deflake::api
