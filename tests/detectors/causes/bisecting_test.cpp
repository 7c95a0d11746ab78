#include "detectors/causes/bisecting.hpp"

#include <random>
#include <set>

#include "tests/support/catch.hpp"

namespace deflake::detectors {
namespace {

struct Played {
  Bisection::Verdict verdict;
  int trials = 0;
};

Played play(std::size_t first_bad, double before, double after, std::uint32_t seed,
            const std::set<std::size_t>& broken = {}) {
  std::mt19937 random{seed};
  Bisection bisection{40};
  Played played;
  for (std::size_t here = 39; bisection.verdict().confidence < 0.99 && played.trials < 3000; ++played.trials) {
    here = bisection.next(here, 1).value();
    broken.contains(here)
        ? bisection.skip(here)
        : bisection.add(here, static_cast<double>(random() % 1000) < 1000 * (here >= first_bad ? after : before));
  }
  played.verdict = bisection.verdict();
  return played;
}

}  // namespace

TEST_CASE("a bisection is as sure as it says, and needs few trials") {
  for (const auto& [before, after, least_right, most_trials] :
       {std::tuple{0.0, 1.0, 100, 20}, {0.0, 0.2, 98, 130}, {0.03, 0.5, 92, 90}}) {
    int right = 0;
    int trials = 0;
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
      const std::size_t first_bad = 1 + seed % 39;
      const auto played = play(first_bad, before, after, seed);
      right += played.verdict.last == first_bad ? 1 : 0;
      trials += played.trials;
    }
    INFO(before << " " << after);
    CHECK(right >= least_right);
    CHECK(trials <= 100 * most_trials);
  }
}

TEST_CASE("commits that do not build leave a stretch, and a wrong good end is noticed") {
  const auto stretch = play(20, 0, 0.5, 1, {7, 19, 20}).verdict;
  CHECK((stretch.first == 19 && stretch.last == 21));
  CHECK(play(0, 0, 0.3, 1).verdict.last == 0);
}

}  // namespace deflake::detectors
