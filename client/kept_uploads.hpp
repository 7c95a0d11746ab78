#pragma once

#include "client/connection.hpp"
#include "client/files.hpp"

// Uploads that wait in the cache folder for the server. No token is kept with them.
namespace deflake::client {

bool keep_upload(const fs::path& cache, const Connection& connection, const Request& request);

struct KeptUpload {
  fs::path path;
  std::string server;
  std::string project;
  Request request;     // Without its body.
  std::string damage;  // Why it cannot be read, if it cannot.

  std::string id() const;
  bool is_refused() const { return path.extension() == ".refused"; }  // It is then not tried again.
};

// Oldest first. If the options name a project, only its uploads.
std::vector<KeptUpload> kept_uploads(const Options& options);

// Returns how many that were. "all" names every one. An unknown id drops none.
Result<std::int64_t> drop_kept_uploads(const Options& options, const Words& ids);

struct Flushed {
  std::int64_t sent = 0;
  std::int64_t left = 0;
};

// Each to its own server, unless the options name one.
Flushed send_kept_uploads(const Options& options);

}  // namespace deflake::client
