#include "model/digest.hpp"

#include <xxhash.h>

namespace deflake {

std::string Digest::bytes() const {
  std::string bytes;
  for (const auto half : {high, low}) {
    for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(half >> shift);
  }
  return bytes;
}

Digest digest_of(std::string_view bytes) {
  const auto hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Digest digest_of(std::string_view first, std::string_view second) {
  const auto head = digest_of(first);
  const auto tail = XXH3_128bits_withSeed(second.data(), second.size(), head.low);
  return {tail.high64 ^ head.high, tail.low64};
}

}  // namespace deflake
