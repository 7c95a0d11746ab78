#pragma once

#include <map>

#include "util/error.hpp"

namespace deflake::api {

// The RSA keys with which an OIDC issuer signs, in PEM and by their ids, from its discovery document.
Result<std::map<std::string, std::string>> fetch_issuer_keys(const std::string& issuer);

}  // namespace deflake::api
