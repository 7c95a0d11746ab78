#pragma once

#include "server/config.hpp"

namespace deflake::server {

// Serves until SIGTERM or SIGINT, then finishes the requests under way. `ready` gets the address, as
// "http://host:port", and whether the server is open to all on this machine.
Result<void> serve(const Config& config, const std::function<void(const std::string& address, bool open)>& ready);

}  // namespace deflake::server
