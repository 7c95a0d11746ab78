#include "detectors/causes/diagnosing.hpp"

#include <utility>

#include "detectors/causes/narrowing.hpp"
#include "detectors/causes/orders.hpp"
#include "detectors/runs/signature.hpp"

namespace deflake::detectors {
namespace {

constexpr std::int64_t first_repeats = 20;
constexpr std::int64_t most_repeats = 200;   // Passing them all puts its rate below 1.5%.
constexpr std::int64_t enough_failures = 5;  // To give a rate.
constexpr std::int64_t tries_of_a_known_order = 3;
constexpr std::int64_t tries_under_load = 15;
constexpr std::int64_t tries_without_leftovers = 4;
constexpr int most_seed_checks = 3;
constexpr std::size_t flipped_for_good = 6;
constexpr double slow_suite = 10;  // In runs of the test alone.
constexpr std::uint32_t most_seed = 99'999;

// Each experiment returns whether the search is over.
class Inquiry {
 public:
  Inquiry(Bench& bench, const Test& test, const Abilities& abilities, const Clues& clues, std::uint32_t seed)
      : lab_{bench, seed}, test_{test}, abilities_{abilities}, clues_{clues} {}

  Diagnosis conclude() {
    lab_.bench.announce("running it alone");
    alone_seconds_ = lab_.run(base_).seconds;
    const bool is_over = try_clues() || try_telling_orders() || (starts_afresh() && try_telling_orders()) ||
                         try_surroundings() || try_further_orders() || try_whole_command();
    const bool finished = !lab_.is_stopped();
    if (!is_over && !is_always_failing()) repeat_with_seeds(most_repeats);
    auto diagnosis = found_ && (found_->is_its_flake || !has_failed_as_known()) ? *found_ : remainder(finished);
    diagnosis.leaves_files |= cleared_leftovers_;
    return diagnosis;
  }

 private:
  // Under the base conditions, with whatever seeds.
  Counts usual() {
    auto counts = lab_.counts_of(base_);
    return counts += seeded_;
  }
  bool is_always_failing() { return usual().passed == 0; }
  std::string usual_message() { return seeded_message_.empty() ? lab_.record_of(base_).message : seeded_message_; }
  bool has_failed_as_known() { return usual().failed > 0 && clues_.is_its_flake(usual_message()); }
  // The outcome that would be news.
  Outcome wanted() { return is_always_failing() ? Outcome::passed : Outcome::failed; }

  bool name_cause(FlakeCause cause, const Conditions& failing, const Counts& control, std::vector<Test> tests = {},
                  const std::string& wider_message = "") {
    auto record = lab_.record_of(failing);
    if (!clues_.is_its_flake(record.message) && !wider_message.empty() && clues_.is_its_flake(wider_message))
      record.message = wider_message;
    const bool is_its_flake = clues_.is_its_flake(record.message);
    if (found_ && !is_its_flake) return false;
    found_ = {.cause = cause,
              .tests = std::move(tests),
              .reproducer = failing,
              .reproduced = record.counts(),
              .control = control,
              .message = record.message,
              .is_its_flake = is_its_flake};
    return is_its_flake;
  }

  // `tried` and `control` differ in the cause, and either may be the one that fails.
  bool try_contrast(FlakeCause cause, const Conditions& tried, const Conditions& control, Outcome outcome) {
    if (!lab_.confirms(tried, control, outcome)) return false;
    const bool fails = outcome == Outcome::failed;
    return name_cause(cause, fails ? tried : control, lab_.counts_of(fails ? control : tried));
  }

  // An error often shows the state that was left, and so differs once the `order` is narrowed down.
  bool name_neighbours(const Neighbours& found, const Conditions& order, Outcome outcome) {
    const auto& with = found.conditions;
    const auto alone = without_neighbours(with);
    const bool pollutes = outcome == Outcome::failed;
    const bool is_over =
        name_cause(pollutes ? FlakeCause::polluted : FlakeCause::dependent, pollutes ? with : alone,
                   lab_.counts_of(pollutes ? alone : with), with.after, pollutes ? lab_.record_of(order).message : "");
    if (is_over) found_->finished = found.is_smallest;
    // It needs them, and flakes for another reason.
    if (!is_over && !pollutes) base_ = with, forget_seeded();
    return is_over;
  }

  // Earlier launches may have left files that decide what it does alone. If so, all begins anew without them.
  bool starts_afresh() {
    const auto& record = lab_.record_of(base_);
    const bool is_steady = record.has_flipped(2) || usual().failed == 0 || usual().passed == 0;
    if (cleared_leftovers_ || !is_steady || record.outcomes.empty()) return false;
    const auto lately = record.outcomes.back() == 'F' ? Outcome::failed : Outcome::passed;
    if (std::exchange(tried_without_leftovers_[lately], true) || !lab_.bench.clear_leftovers()) return false;
    cleared_leftovers_ = !lab_.shows_within(base_, lately, tries_without_leftovers) && !lab_.is_stopped();
    if (!cleared_leftovers_) return lab_.bench.restore_leftovers(), false;
    lab_.forget();
    forget_seeded();
    lab_.run(base_);
    return true;
  }

  bool try_order(const Conditions& order, std::int64_t tries = 1) {
    if (order.after.empty() || !base_.is_alone()) return false;
    const auto outcome = wanted();
    if (!lab_.shows_within(order, outcome, tries)) return false;
    // One that cannot run twice in a process fails after any two tests.
    if (order.after_each && lab_.shows({.after = {test_}}, outcome)) return false;
    lab_.bench.announce(fmt::format("it {} after {}; narrowing them down",
                                    outcome == Outcome::failed ? "fails" : "passes",
                                    count_of(std::ssize(order.after), "test")));
    if (const auto found = narrow_down(lab_, order, outcome)) return name_neighbours(*found, order, outcome);
    if (lab_.record_of(base_).has_flipped(2) && starts_afresh()) return try_order(order, tries);
    if (outcome == Outcome::failed && lab_.counts_of(order).failed > 0 && !order.after_each) unexplained_ = order;
    return false;
  }

  // With noise, one trial of an order says little, and a confirmation costs many.
  bool try_orders(const std::vector<Conditions>& orders) {
    int noisy = 0;
    return std::ranges::any_of(orders, [&](const Conditions& order) {
      const auto counts = usual();
      if (counts.failed > 0 && counts.passed > 0 && ++noisy > 2) return false;
      return try_order(order);
    });
  }

  bool try_clues() {
    for (auto clue : clues_.failed_under) {
      lab_.bench.announce("running it as in a run that it failed");
      if (abilities_.sets_order) clue.seeds.erase(SeedKind::order);
      const auto alone = without_neighbours(clue);
      if (!alone.seeds.empty() && !is_always_failing() && lab_.shows(alone, Outcome::failed)) {
        failing_seeds_ = alone;
        if (repeat_with_seeds(seeded_.total() + first_repeats)) return true;
        continue;
      }
      auto unseeded = clue;
      std::erase_if(unseeded.seeds, [](const auto& seed) { return seed.first != SeedKind::order; });
      if (try_order(unseeded) || (unseeded.seeds != clue.seeds && try_order(clue, tries_of_a_known_order))) return true;
    }
    return false;
  }

  bool try_telling_orders() {
    if (abilities_.runs_whole) lab_.bench.announce("running the whole command");
    const auto outcome = wanted();
    const auto whole = abilities_.runs_whole ? lab_.run({.whole = true}) : Trial{};
    const auto& workers = whole.workers.empty() ? clues_.workers : whole.workers;
    has_workers_ = workers.size() > 1 && !abilities_.isolates_suites;
    others_ = others_than(test_, workers);
    auto as_it_ran = conditions_of(test_, workers).value_or(Conditions{});
    std::erase_if(as_it_ran.seeds,
                  [&](const auto& seed) { return abilities_.sets_order || seed.first != SeedKind::order; });
    const bool is_news = whole.ran() && whole.failed() == (outcome == Outcome::failed);
    if (is_news && try_order(as_it_ran, tries_of_a_known_order)) return true;
    if (!is_news && whole.seconds > slow_suite * alone_seconds_ && try_surroundings()) return true;
    if (!others_.empty()) lab_.bench.announce("running it after the other tests");
    return try_orders(telling_orders(test_, others_, abilities_, as_it_ran.seeds));
  }

  bool try_further_orders() {
    const auto orders = further_orders(test_, others_, abilities_, lab_.random);
    if (!orders.empty()) lab_.bench.announce("trying more orders");
    return try_orders(orders);
  }

  bool try_surroundings() {
    if (std::exchange(tried_surroundings_, true)) return false;
    return repeat_with_seeds(first_repeats) || try_clock() || try_load();
  }

  void forget_seeded() {
    seeded_ = {};
    seeded_message_.clear();
    failing_seeds_ = passing_seeds_ = std::nullopt;
  }

  // Each repeat has seeds of its own, so that a failure can be tried again with them.
  bool repeat_with_seeds(std::int64_t repeats) {
    lab_.bench.announce(abilities_.seeds.empty() ? "repeating it" : "repeating it with other seeds");
    while (seeded_.total() < repeats && (seeded_.total() < first_repeats || seeded_.failed < enough_failures)) {
      auto seeded = base_;
      for (const auto kind : abilities_.seeds)
        seeded.seeds[kind] = 1 + static_cast<std::int64_t>(lab_.random() % most_seed);
      const auto trial = lab_.bench.run(seeded);
      if (!trial.ran()) return lab_.run(base_), false;
      seeded_.add(trial.failed() ? Outcome::failed : Outcome::passed);
      if (trial.failed() && seeded_message_.empty()) seeded_message_ = trial.message;
      if (!abilities_.seeds.empty()) (trial.failed() ? failing_seeds_ : passing_seeds_) = seeded;
      if (check_seeds()) return count_other_seeds(), true;
    }
    return false;
  }

  bool check_seeds() {
    if (!failing_seeds_ || !passing_seeds_ || seed_checks_ == most_seed_checks) return false;
    ++seed_checks_;
    const auto failing = *std::exchange(failing_seeds_, std::nullopt);
    const auto passing = *std::exchange(passing_seeds_, std::nullopt);
    const auto repeats_itself = [&](const Conditions& seeded, Outcome other) {
      return !lab_.shows_within(seeded, other, 3);
    };
    return repeats_itself(failing, Outcome::passed) && repeats_itself(passing, Outcome::failed) &&
           try_contrast(FlakeCause::seed, with_deciding_seed(failing, passing), passing, Outcome::failed);
  }

  // Just the seed that decides, where one does.
  Conditions with_deciding_seed(const Conditions& failing, const Conditions& passing) {
    for (const auto kind : abilities_.seeds.size() > 1 ? abilities_.seeds : std::vector<SeedKind>{}) {
      if (!failing.seeds.contains(kind)) continue;
      auto mixed = passing;
      auto only = base_;
      mixed.seeds[kind] = only.seeds[kind] = failing.seeds.at(kind);
      if (lab_.shows(mixed, Outcome::failed) && !lab_.shows_within(only, Outcome::passed, 3)) return only;
    }
    return failing;
  }

  // A proof needs its rate over all seeds.
  void count_other_seeds() {
    seed_checks_ = most_seed_checks;
    repeat_with_seeds(2 * first_repeats);
    found_->control = usual();
  }

  bool try_clock() {
    lab_.bench.announce(abilities_.dates.empty() ? "trying other time zones" : "trying other time zones and dates");
    const auto outcome = wanted();
    const auto decides = [&](std::string Conditions::*field, const std::string& value, const std::string& usual) {
      auto tried = base_;
      auto control = base_;
      tried.*field = value;
      control.*field = usual;
      // The clock decides it every time, or not at all.
      const auto other = outcome == Outcome::failed ? Outcome::passed : Outcome::failed;
      return lab_.shows(tried, outcome) && !lab_.shows_within(tried, other, 2) &&
             try_contrast(FlakeCause::clock, tried, control, outcome);
    };
    return std::ranges::any_of(
               abilities_.time_zones,
               [&](const auto& zone) { return decides(&Conditions::time_zone, zone, base_.time_zone); }) ||
           std::ranges::any_of(abilities_.dates,
                               [&](const auto& date) { return decides(&Conditions::date, date, abilities_.today); });
  }

  bool try_load() {
    for (const auto load : {Load::cores, Load::copies}) {
      if (is_always_failing() || (load == Load::copies && !abilities_.runs_copies)) continue;
      lab_.bench.announce(load == Load::cores ? "keeping the cores busy" : "running copies of it side by side");
      auto loaded = base_;
      loaded.load = load;
      if (lab_.shows_within(loaded, Outcome::failed, tries_under_load) &&
          try_contrast(FlakeCause::load, loaded, base_, Outcome::failed))
        return true;
    }
    return false;
  }

  // It fails in the command, and no order on one worker does that. Other workers may be why.
  bool try_whole_command() {
    const Conditions whole{.whole = true};
    if (!has_workers_ || lab_.counts_of(whole).failed == 0) return false;
    lab_.bench.announce("repeating the whole command");
    return try_contrast(FlakeCause::load, whole, base_, Outcome::failed);
  }

  // No experiment has made a difference.
  Diagnosis remainder(bool finished) {
    Diagnosis diagnosis{.reproducer = base_, .reproduced = usual(), .message = usual_message(), .finished = finished};
    const auto& [passed, failed, skipped] = diagnosis.reproduced;
    const Conditions whole{.whole = true};
    const auto odd = unexplained_.value_or(whole);
    if (lab_.record_of(base_).has_flipped(flipped_for_good) && (seeded_.failed == 0 || seeded_.passed == 0)) {
      diagnosis.leaves_files = true;
    } else if (failed == 0 && lab_.counts_of(odd).failed > 0) {
      diagnosis.control = std::exchange(diagnosis.reproduced, lab_.counts_of(odd));
      diagnosis.reproducer = odd;
      diagnosis.message = lab_.record_of(odd).message;
    } else if (failed == 0) {
      diagnosis.cause = FlakeCause::not_reproduced;
    } else if (passed == 0 && lab_.counts_of(whole).passed > 0) {
      diagnosis.control = lab_.counts_of(whole);
    } else if (finished) {
      diagnosis.cause = passed == 0 ? FlakeCause::broken : FlakeCause::chance;
    }
    diagnosis.is_its_flake = clues_.is_its_flake(diagnosis.message);
    return diagnosis;
  }

  Lab lab_;
  const Test& test_;
  const Abilities& abilities_;
  const Clues& clues_;

  Conditions base_;  // Alone, or after the tests that it cannot do without.
  double alone_seconds_ = 0;
  std::vector<Test> others_;
  bool has_workers_ = false;
  bool tried_surroundings_ = false;
  bool cleared_leftovers_ = false;
  std::map<Outcome, bool> tried_without_leftovers_;  // By what it did with them.

  Counts seeded_;
  std::string seeded_message_;
  std::optional<Conditions> failing_seeds_;
  std::optional<Conditions> passing_seeds_;
  int seed_checks_ = 0;

  std::optional<Conditions> unexplained_;  // An order in which it failed too seldom to confirm.
  std::optional<Diagnosis> found_;
};

}  // namespace

bool Clues::is_its_flake(std::string_view message) const {
  return signatures.empty() || signatures.contains(signature_of(message).id);
}

Diagnosis diagnose(Bench& bench, const Test& test, const Abilities& abilities, const Clues& clues, std::uint32_t seed) {
  return Inquiry{bench, test, abilities, clues, seed}.conclude();
}

}  // namespace deflake::detectors
