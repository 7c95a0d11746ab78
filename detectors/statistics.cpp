#include "detectors/statistics.hpp"

#include <cmath>
#include <numbers>

namespace deflake::detectors {
namespace {

double normal_quantile(double share) {
  double low = -8;
  double high = 8;
  for (int step = 0; step < 30; ++step) {
    const auto middle = (low + high) / 2;
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < share ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace

double rate_quantile(std::int64_t events, std::int64_t tries, double share) {
  const auto z = normal_quantile(share);
  const auto n = static_cast<double>(std::max<std::int64_t>({tries, events, 1}));
  const auto k = std::clamp(static_cast<double>(events) + (z < 0 ? -0.5 : 0.5), 0.0, n);
  return std::clamp((k + z * z / 2 + z * std::sqrt(k * (n - k) / n + z * z / 4)) / (n + z * z), 0.0, 1.0);
}

}  // namespace deflake::detectors
