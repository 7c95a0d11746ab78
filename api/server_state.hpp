#pragma once

#include "api/clients.hpp"
#include "api/job_tokens.hpp"
#include "api/list_cache.hpp"
#include "api/metrics.hpp"
#include "api/rate_limiter.hpp"
#include "api/sent_forms.hpp"
#include "model/trackers/outbox.hpp"
#include "util/http.hpp"

namespace deflake::api {

// Who may come in, besides the holders of stored tokens.
struct AccessOptions {
  std::string public_url;  // How people reach the server, without a closing slash. Else each request's own origin.
  std::string sso_header;  // Believed only from a configured proxy.
  std::vector<std::string> sso_maintainers;  // Globs of user names.
  std::vector<std::string> sso_admins;
  std::int64_t untrusted_per_minute = 120;
  std::size_t untrusted_upload_bytes = std::size_t{32} << 20;
};

// What all the requests to one server share.
class ServerState {
 public:
  ServerState(const service::Service& served, AccessOptions options, std::vector<JobBinding> bindings = {},
              std::filesystem::path folder_of_clients = {})
      : service{served},
        access{std::move(options)},
        job_tokens{std::move(bindings)},
        untrusted_uploads{access.untrusted_per_minute},
        clients{std::move(folder_of_clients)} {}

  // Whether no credentials are configured, so that whoever is on this machine may do everything.
  bool is_open();
  Limits limits_for(const Identity& uploader) const;

  const service::Service& service;
  const AccessOptions access;
  JobTokens job_tokens;
  RateLimiter untrusted_uploads;
  Clients clients;
  Metrics metrics;
  ListCache lists;
  SentForms forms;
  // Takes a tracker's webhook, with its headers and body. The server sets it before any request.
  std::function<Result<void>(const service::Call&, const HttpHeaders&, const std::string&)> take_webhook;
  std::function<Result<TestMessage>(const service::Call&, const std::string& channel)> send_test_message;  // Likewise.

 private:
  std::atomic<bool> closed_ = false;
};

}  // namespace deflake::api
