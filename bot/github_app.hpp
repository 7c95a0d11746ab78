#pragma once

#include <optional>
#include <string>

#include "util/time.hpp"

namespace deflake::bot {

// The JSON Web Token by which a GitHub App proves itself for a few minutes. Nullopt unless `key` is an RSA key in PEM.
std::optional<std::string> app_token(const std::string& app_id, const std::string& key, TimePoint now);

}  // namespace deflake::bot
