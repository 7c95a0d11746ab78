#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace deflake::detectors {

// The value of `field` that this share of `items`, which is not empty, lies below. Rounds toward the lower one.
template <class Item>
std::int64_t quantile(std::span<const Item> items, std::int64_t Item::*field, double share) {
  std::vector<std::int64_t> values;
  for (const auto& item : items) values.push_back(item.*field);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

// The rate that the true one is below with the chance `share`, by Wilson's score interval with continuity correction.
double rate_quantile(std::int64_t events, std::int64_t tries, double share);

}  // namespace deflake::detectors
