#pragma once

#include <string>
#include <string_view>

namespace deflake::service {

// 256 random bits in hex.
std::string random_secret();
// Thirty-two bytes. Secrets are random, so a slow hash would add nothing.
std::string sha256(std::string_view bytes);
// In hex.
std::string hmac_sha256(std::string_view key, std::string_view bytes);
// Takes no longer for a better guess.
bool same_secret(std::string_view a, std::string_view b);

}  // namespace deflake::service
