#pragma once

#include "client/connection.hpp"
#include "client/files.hpp"

// Uploads that wait in the cache folder for the server. No token is kept with them.
namespace deflake::client {

bool keep_upload(const fs::path& cache, const Connection& connection, const Request& request);

struct Flushed {
  std::int64_t sent = 0;
  std::int64_t left = 0;
};

// Oldest first, each to its own server unless the options name one. If they name a project, only its uploads.
Flushed send_kept_uploads(const Options& options);

}  // namespace deflake::client
