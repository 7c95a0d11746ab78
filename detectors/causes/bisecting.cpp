#include "detectors/causes/bisecting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace deflake::detectors {
namespace {

constexpr std::array rates_after{0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 0.99};
// As shares of that, with how likely each is.
constexpr std::array<std::pair<double, double>, 3> rates_before{{{0.0, 0.9}, {0.05, 0.07}, {0.2, 0.03}}};
constexpr double chance_of_a_wrong_good_end = 0.05;
constexpr double trials_per_visit = 4;

double entropy(double chance) {
  return chance <= 0 || chance >= 1 ? 0 : -chance * std::log(chance) - (1 - chance) * std::log1p(-chance);
}

}  // namespace

Bisection::Bisection(std::size_t commits) : skipped_(commits) {
  for (const auto after : rates_after) {
    for (const auto& [share, chance] : rates_before) {
      auto& rates = rates_.emplace_back(Rates{after, after * share, std::vector(commits, chance)});
      rates.chances.front() *= chance_of_a_wrong_good_end * static_cast<double>(commits - 1);
    }
  }
  normalise();
}

void Bisection::normalise() {
  double sum = 0;
  for (const auto& rates : rates_) sum = std::accumulate(rates.chances.begin(), rates.chances.end(), sum);
  for (auto& rates : rates_) {
    for (auto& chance : rates.chances) chance /= sum;
  }
}

void Bisection::add(std::size_t commit, bool failed) {
  for (auto& [after, before, chances] : rates_) {
    for (std::size_t first_bad = 0; first_bad < chances.size(); ++first_bad) {
      const auto rate = commit >= first_bad ? after : before;
      chances[first_bad] *= failed ? rate : 1 - rate;
    }
  }
  normalise();
}

// Not to nothing, since a test may go and come back.
void Bisection::rule_out(std::size_t commit) {
  for (auto& rates : rates_) {
    for (std::size_t first_bad = 0; first_bad <= commit; ++first_bad) rates.chances[first_bad] *= 1e-6;
  }
  normalise();
  skipped_[commit] = false;
}

// What a trial at each commit is expected to tell of the first bad one. What it tells of the rates is left out, or the
// search would stay at a commit that is surely bad.
std::vector<double> Bisection::information() const {
  const auto commits = skipped_.size();
  std::vector<double> chance(commits), failing_after(commits), failing_before(commits);
  for (const auto& [after, before, chances] : rates_) {
    for (std::size_t at = 0; at < commits; ++at) {
      chance[at] += chances[at];
      failing_after[at] += chances[at] * after;
      failing_before[at] += chances[at] * before;
    }
  }
  const auto doubt = [&](const std::vector<double>& failing, std::size_t at) {
    return chance[at] > 0 ? chance[at] * entropy(failing[at] / chance[at]) : 0;
  };
  double failing = std::accumulate(failing_before.begin(), failing_before.end(), 0.0);
  double doubt_left = 0;
  for (std::size_t at = 0; at < commits; ++at) doubt_left += doubt(failing_before, at);
  std::vector<double> gains;
  for (std::size_t at = 0; at < commits; ++at) {
    failing += failing_after[at] - failing_before[at];
    doubt_left += doubt(failing_after, at) - doubt(failing_before, at);
    gains.push_back(entropy(failing) - doubt_left);
  }
  return gains;
}

std::optional<std::size_t> Bisection::next(std::size_t current, double cost_of_moving) const {
  auto gains = information();
  for (std::size_t at = 0; at < gains.size(); ++at) {
    if (at != current) gains[at] /= 1 + cost_of_moving / trials_per_visit;
    if (skipped_[at]) gains[at] = -1;
  }
  const auto best = std::ranges::max_element(gains);
  return *best < 0 ? std::nullopt : std::optional{static_cast<std::size_t>(best - gains.begin())};
}

Bisection::Verdict Bisection::verdict() const {
  Verdict best;
  Verdict stretch;
  for (std::size_t at = 0; at < skipped_.size(); ++at) {
    if (at > 0 && !skipped_[at - 1]) stretch = {at};
    stretch.last = at;
    for (const auto& rates : rates_) stretch.confidence += rates.chances[at];
    if (stretch.confidence >= best.confidence) best = stretch;
  }
  return best;
}

}  // namespace deflake::detectors
