#include "detectors/causes/narrowing.hpp"

#include <cmath>
#include <functional>

namespace deflake::detectors {
namespace {

using Tests = std::span<const Test>;
using Shows = std::function<bool(Tests first, Tests then)>;

constexpr int careful_searches = 3;
constexpr int most_trials_of_a_set = 60;
constexpr std::size_t most_needed_together = 8;

Conditions with_tests(Conditions conditions, Tests first, Tests then = {}) {
  conditions.after.assign(first.begin(), first.end());
  conditions.after.insert(conditions.after.end(), then.begin(), then.end());
  conditions.after_each &= conditions.after.size() > 1;
  return conditions;
}

// The one test that does it, if one is enough. The later half goes first, as a test there may undo an earlier one.
Tests halve(Tests tests, const Shows& shows) {
  while (tests.size() > 1) {
    const auto later = tests.subspan(tests.size() / 2);
    tests = shows(later, {}) ? later : tests.first(tests.size() / 2);
  }
  return tests;
}

// The test that ends the shortest start which shows it is needed, whatever others undo. Then the same before that.
std::vector<Test> gather(Tests tests, const Shows& shows) {
  std::vector<Test> needed;
  while (!tests.empty() && needed.size() < most_needed_together && (needed.empty() || !shows({}, needed))) {
    std::size_t too_few = 0;
    auto enough = tests.size();
    while (enough - too_few > 1) {
      const auto middle = (too_few + enough) / 2;
      (shows(tests.first(middle), needed) ? enough : too_few) = middle;
    }
    needed.insert(needed.begin(), tests[enough - 1]);
    tests = tests.first(enough - 1);
  }
  return needed;
}

// Wald's test between the rates with all of the tests and with none. Without noise, one trial decides.
bool behaves_like(Lab& lab, const Conditions& tried, Outcome wanted, double with, double without, double odds) {
  double log_odds = 0;
  for (int trials = 0; trials < most_trials_of_a_set && std::abs(log_odds) < std::log(odds); ++trials)
    log_odds += std::log(lab.shows(tried, wanted) ? with / without : (1 - with) / (1 - without));
  return log_odds > 0;
}

// A search that noise has misled names a test too many, so each has a control of its own: the others without it.
void drop_needless(Lab& lab, Conditions& found, Outcome wanted) {
  for (auto at = found.after.size(); found.after.size() > 1 && at-- > 0;) {
    auto fewer = with_tests(found, Tests{found.after}.first(at), Tests{found.after}.subspan(at + 1));
    if (!lab.confirms(found, fewer, wanted)) found = std::move(fewer);
  }
}

}  // namespace

Conditions without_neighbours(Conditions conditions) {
  conditions.after.clear();
  conditions.whole = conditions.after_each = false;
  conditions.seeds.erase(SeedKind::order);
  return conditions;
}

std::optional<Neighbours> narrow_down(Lab& lab, const Conditions& seen, Outcome wanted) {
  const auto control = without_neighbours(seen);
  if (share_of(wanted, lab.counts_of(control)) == 0) {
    const Shows at_once = [&](Tests first, Tests then) { return lab.shows(with_tests(seen, first, then), wanted); };
    const auto guess = with_tests(seen, halve(seen.after, at_once));
    // Its last trial may have been of this very test.
    if ((share_of(wanted, lab.counts_of(guess)) > 0 || lab.shows(guess, wanted)) &&
        lab.confirms(guess, control, wanted))
      return Neighbours{guess};
  }
  // Were it run after each, what its own earlier runs leave behind would be laid to the others.
  if (seen.after_each || !lab.confirms(seen, control, wanted)) return std::nullopt;

  double odds = 30;
  for (int search = 0; search < careful_searches && !lab.is_stopped(); ++search, odds *= 10) {
    const auto with = std::min(share_of(wanted, lab.counts_of(seen)), 0.98);
    const auto without = std::max(share_of(wanted, lab.counts_of(control)), with / 100);
    const Shows surely = [&](Tests first, Tests then) {
      return behaves_like(lab, with_tests(seen, first, then), wanted, with, without, odds);
    };
    auto found = with_tests(seen, gather(seen.after, surely));
    drop_needless(lab, found, wanted);
    if (lab.confirms(found, control, wanted)) return Neighbours{found};
    for (int more = 0; more < 5; ++more) lab.run(seen);
  }
  return Neighbours{seen, false};
}

}  // namespace deflake::detectors
