#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/connection.hpp"
#include "client/files.hpp"
#include "model/verdicts/client_list.hpp"

// What the client keeps on disk for the time when the server is down.
namespace deflake::cli {

// From the server, or else from the cache if that is under a day old. A warning says which.
std::optional<ClientList> fetch_list(Connection& connection, const Options& options, const Parameters& run);

// An upload that has yet to be sent. No token is kept with it.
struct KeptUpload {
  std::string server;
  std::string project;
  Request request;
};

bool keep_upload(const Options& options, const KeptUpload& upload);

// Oldest first.
std::vector<fs::path> kept_uploads(const Options& options);
Result<KeptUpload> load_upload(const fs::path& path);

}  // namespace deflake::cli
