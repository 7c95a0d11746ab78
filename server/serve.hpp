#pragma once

#include <functional>
#include <string>

#include "model/error.hpp"
#include "server/options.hpp"

namespace deflake::server {

// Serves until SIGTERM or SIGINT, then finishes the requests under way. `ready` gets the address, as
// "http://host:port".
Result<void> serve(const Options& options, const std::function<void(const std::string&)>& ready);

}  // namespace deflake::server
