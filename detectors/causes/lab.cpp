#include "detectors/causes/lab.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "util/names.hpp"

namespace deflake::detectors {
namespace {

// Where neither side ever varies, the odds leap with each trial and so overshoot, which makes the lower ones as safe.
constexpr double odds_without_noise = 100;
constexpr double odds_with_noise = 1000;
constexpr double odds_to_give_up = 0.3;
constexpr std::int64_t least_new_controls = 3;
constexpr unsigned most_trials_to_confirm = 160;

// With Jeffreys' prior for the rate.
double log_likelihood(const Counts& counts) {
  const auto failed = static_cast<double>(counts.failed);
  const auto passed = static_cast<double>(counts.passed);
  return std::lgamma(failed + 0.5) + std::lgamma(passed + 0.5) - std::lgamma(failed + passed + 1) -
         std::log(std::numbers::pi);
}

bool is_steady(const Counts& counts) { return counts.failed == 0 || counts.passed == 0; }

Digest key_of(const Conditions& conditions) {
  auto key = digest_of(fmt::format("{} {} {} {} {}", conditions.whole, conditions.after_each, conditions.time_zone,
                                   conditions.date, name_of(conditions.load)));
  for (const auto& [kind, value] : conditions.seeds) key = digest_of(key, fmt::format("{}={}", name_of(kind), value));
  for (const auto& test : conditions.after) key = digest_of(digest_of(key, test.suite), test.name);
  return key;
}

}  // namespace

double odds_of_a_difference(const Counts& one, const Counts& other) {
  auto both = one;
  both += other;
  return std::exp(log_likelihood(one) + log_likelihood(other) - log_likelihood(both));
}

double share_of(Outcome outcome, const Counts& counts) {
  return static_cast<double>(outcome == Outcome::failed ? counts.failed : counts.passed) /
         static_cast<double>(std::max<std::int64_t>(counts.total(), 1));
}

Counts Lab::Record::counts() const { return {std::ranges::count(outcomes, 'P'), std::ranges::count(outcomes, 'F')}; }

bool Lab::Record::has_flipped(std::size_t since) const {
  const auto flip = outcomes.empty() ? std::string::npos : outcomes.find_first_not_of(outcomes.front());
  return flip != std::string::npos && outcomes.size() - flip >= since &&
         outcomes.find(outcomes.front(), flip) == std::string::npos;
}

const Lab::Record& Lab::record_of(const Conditions& conditions) { return records_[key_of(conditions)]; }

Trial Lab::run(const Conditions& conditions) {
  auto trial = stopped_ ? Trial{} : bench.run(conditions);
  stopped_ = trial.result == Trial::Result::stopped;
  if (!trial.ran()) return trial;
  auto& record = records_[key_of(conditions)];
  record.outcomes += trial.failed() ? 'F' : 'P';
  if (trial.failed() && record.message.empty()) record.message = trial.message;
  return trial;
}

bool Lab::shows(const Conditions& conditions, Outcome wanted) {
  const auto trial = run(conditions);
  return trial.ran() && trial.failed() == (wanted == Outcome::failed);
}

bool Lab::shows_within(const Conditions& conditions, Outcome wanted, std::int64_t trials) {
  for (; trials > 0 && !stopped_; --trials) {
    if (shows(conditions, wanted)) return true;
  }
  return false;
}

bool Lab::confirms(const Conditions& tried, const Conditions& control, Outcome wanted) {
  Counts fresh;
  std::int64_t new_controls = 0;
  // Thue and Morse's sequence, which no test that fails every second or third time can keep step with.
  for (unsigned turn = 0; turn < most_trials_to_confirm; ++turn) {
    const bool is_control = std::popcount(turn) % 2 == 1;
    const auto trial = run(is_control ? control : tried);
    if (!trial.ran()) return false;
    is_control ? void(++new_controls) : fresh.add(trial.failed() ? Outcome::failed : Outcome::passed);
    if (new_controls < least_new_controls) continue;
    const auto usual = counts_of(control);
    const auto odds = odds_of_a_difference(fresh, usual);
    if (odds < odds_to_give_up) return false;
    if (odds >= (is_steady(fresh) && is_steady(usual) ? odds_without_noise : odds_with_noise))
      return share_of(wanted, fresh) > share_of(wanted, usual);
  }
  return false;
}

}  // namespace deflake::detectors
