#include "util/digest.hpp"

#include <xxhash.h>

namespace deflake {

std::string Digest::bytes() const {
  std::string bytes;
  for (const auto half : {high, low}) {
    for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(half >> shift);
  }
  return bytes;
}

Digest Digest::from_bytes(std::string_view bytes) {
  Digest digest;
  for (const char byte : bytes) {
    digest.high = digest.high << 8 | digest.low >> 56;
    digest.low = digest.low << 8 | static_cast<unsigned char>(byte);
  }
  return digest;
}

Digest digest_of(std::string_view bytes) {
  const auto hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest digest_of(std::string_view first, std::string_view second) { return digest_of(digest_of(first), second); }

Digest digest_of(const Digest& first, std::string_view second) {
  const auto tail = XXH3_128bits_withSeed(second.data(), second.size(), first.low);
  return {tail.high64 ^ first.high, tail.low64};
}

}  // namespace deflake
