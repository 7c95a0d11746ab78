#pragma once

#include <unordered_map>

#include "model/quarantine/listing.hpp"

namespace deflake {

// Entries that are not exact. An import brings thousands, so those are found by their name.
class Patterns {
 public:
  Patterns() = default;
  explicit Patterns(std::vector<Listing> listings);
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;

  const std::vector<Listing>& all() const { return listings_; }

  // Their indexes, in order.
  std::vector<std::size_t> matching(std::string_view suite, std::string_view name, std::string_view file) const;
  std::vector<Listing> of(const Test& test) const;

 private:
  std::vector<Listing> listings_;
  std::vector<std::size_t> globs_;
  std::unordered_multimap<std::string_view, std::size_t> by_name_;
};

}  // namespace deflake
