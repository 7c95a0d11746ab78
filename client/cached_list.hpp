#pragma once

#include "client/connection.hpp"
#include "client/files.hpp"
#include "model/verdicts/client_list.hpp"

namespace deflake::client {

// From the server, or else from the `cache` folder if that has one under a day old. A warning says which.
std::optional<ClientList> fetch_list(Connection& connection, const fs::path& cache, const Parameters& run);

}  // namespace deflake::client
