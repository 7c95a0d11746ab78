#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include <tl/expected.hpp>

#include "util/time.hpp"

namespace deflake {

// Names are in lower case.
using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string url;
  std::vector<std::string> headers;  // Whole lines.
  std::string body;
};

struct HttpReply {
  int status = 0;
  HttpHeaders headers;
  std::string body;

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
  // What Retry-After asks for, if anything.
  std::optional<TimePoint> retry_time(TimePoint now) const;
};

// Why there was no reply.
struct HttpError {
  enum class Kind { passing, lasting, given_up };  // Lasting: the address or a certificate is at fault.

  Kind kind = Kind::passing;
  std::string summary;  // Names no address.
  std::string detail;
};

struct HttpOptions {
  std::optional<std::string> ca_file;  // Without it, CURL_CA_BUNDLE, SSL_CERT_FILE or the system say whom to trust.
  Duration connect_timeout{};          // Zero leaves either as libcurl has it.
  Duration timeout{};
  std::size_t largest_reply = SIZE_MAX;
  bool accepts_gzip = false;
  bool abandons_lookups = false;  // A name lookup that hangs is not waited for, and its thread leaks.
  // Asked twenty times a second or more, with the bytes that have moved either way.
  std::function<bool(std::int64_t moved, bool body_is_sent)> gives_up;
};

std::string percent_decode(std::string_view text);

// One thread's requests, through libcurl, which honours the usual proxy variables.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options);

  // Follows no redirect, which would take a credential elsewhere.
  tl::expected<HttpReply, HttpError> send(const HttpRequest& request);

 private:
  HttpOptions options_;
  std::shared_ptr<void> connections_;
  std::shared_ptr<void> transfer_;
};

}  // namespace deflake
