#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace deflake {

// A 128-bit XXH3 hash. Digests are stored, so what goes into one is part of the database format.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  friend bool operator==(const Digest&, const Digest&) = default;
  friend bool operator<(const Digest& a, const Digest& b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }

  // Sixteen bytes, the most significant first.
  std::string bytes() const;
  static Digest from_bytes(std::string_view bytes);
};

struct DigestHash {
  std::size_t operator()(const Digest& digest) const { return digest.low; }
};

Digest digest_of(std::string_view bytes);

// ("ab", "c") and ("a", "bc") have different digests.
Digest digest_of(std::string_view first, std::string_view second);
// The same, from the digest of the first.
Digest digest_of(const Digest& first, std::string_view second);

}  // namespace deflake
