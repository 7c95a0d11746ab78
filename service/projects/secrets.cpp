#include "service/projects/secrets.hpp"

#include <array>
#include <stdexcept>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "model/ids.hpp"

namespace deflake::service {
namespace {

using Bytes = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
std::string hex(const Bytes& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

}  // namespace

std::string random_secret() {
  Bytes bytes{};
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1) throw std::runtime_error{"no randomness"};
  return hex(bytes);
}

std::string sha256(std::string_view bytes) {
  Bytes digest{};
  if (SHA256(bytes_of(bytes), bytes.size(), digest.data()) == nullptr) throw std::runtime_error{"SHA-256 failed"};
  return {digest.begin(), digest.end()};
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  Bytes digest{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(bytes), bytes.size(), digest.data(),
           nullptr) == nullptr) {
    throw std::runtime_error{"HMAC failed"};
  }
  return hex(digest);
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace deflake::service
