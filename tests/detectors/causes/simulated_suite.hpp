#pragma once

#include <functional>
#include <numeric>
#include <random>

#include "detectors/causes/diagnosing.hpp"
#include "util/names.hpp"

namespace deflake::detectors::simulated {

// What a test can tell of one launch.
struct World {
  std::vector<int> before;  // The numbers of the tests that have run.
  const Conditions& conditions;
  std::mt19937& random;
  std::int64_t hash_seed;
  std::int64_t launch;

  bool ran(int test) const { return std::ranges::count(before, test) > 0; }
  // And none of `cleaners` since.
  bool is_dirty(int polluter, const std::function<bool(int)>& cleans) const {
    const auto last = std::find(before.rbegin(), before.rend(), polluter);
    return last != before.rend() && std::none_of(before.rbegin(), last, cleans);
  }
  bool chance(double rate) const { return static_cast<double>(random() % 10'000) < rate * 10'000; }
};

inline const Abilities like_pytest{.sets_order = true,
                                   .interleaves = true,
                                   .seeds = {SeedKind::hash, SeedKind::random},
                                   .runs_copies = true,
                                   .time_zones = {"East", "West"},
                                   .dates = {"leap day", "Sunday"},
                                   .today = "today"};
inline const Abilities like_go{.shuffles = 10, .runs_copies = true, .time_zones = {"East", "West"}};

// Tests named by their numbers, in one suite. The one in question is number 0, and so usually runs first.
struct Suite : Bench {
  Suite(int its_size, std::function<bool(const World&)> its_rule, std::uint32_t seed = 1, Abilities can = like_pytest)
      : size{its_size}, fails{std::move(its_rule)}, random{seed}, abilities{std::move(can)} {}

  static Test test(int number) { return {.suite = "S", .name = std::to_string(number)}; }

  std::vector<int> order_of(const Conditions& conditions) const {
    std::vector<int> order;
    for (const auto& other : conditions.after) order.push_back(std::stoi(other.name));
    if (abilities.sets_order) return order;
    std::vector<int> all(size);
    std::iota(all.begin(), all.end(), 0);
    if (conditions.seeds.contains(SeedKind::order))
      std::shuffle(all.begin(), all.end(),
                   std::mt19937{static_cast<std::uint32_t>(conditions.seeds.at(SeedKind::order))});
    all.erase(std::ranges::find(all, 0), all.end());
    std::erase_if(all, [&](int number) { return std::ranges::count(order, number) == 0; });
    return all;
  }

  Trial run(const Conditions& conditions) override {
    if (launches == most_launches) return {};
    const auto hash = conditions.seeds.contains(SeedKind::hash) ? conditions.seeds.at(SeedKind::hash)
                                                                : static_cast<std::int64_t>(random());
    World world{{}, conditions, random, hash, launches++};
    bool failed = false;
    for (const int other : order_of(conditions)) {
      if (conditions.after_each && !world.before.empty()) failed |= fails(world), world.before.push_back(0);
      world.before.push_back(other);
    }
    failed |= fails(world);
    Trial trial{failed ? Trial::Result::failed : Trial::Result::passed, failed ? message(world) : "", 1};
    if (!conditions.whole) return trial;
    auto& worker = trial.workers.emplace_back();
    for (int number = 0; number < size; ++number) worker.tests.push_back(test(number));
    return trial;
  }
  void announce(const std::string& /*what*/) override {}
  bool clear_leftovers() override { return false; }
  void restore_leftovers() override {}

  // Its cause, and the tests that it names.
  std::string diagnosed(const Clues& clues = {}) {
    found = diagnose(*this, test(0), abilities, clues, static_cast<std::uint32_t>(random()));
    std::set<std::string> names;
    for (const auto& other : found.tests) names.insert(other.name);
    return join_present({found.cause ? name_of(*found.cause) : "none", join(names, " ")}, " ");
  }

  int size;
  std::function<bool(const World&)> fails;
  std::function<std::string(const World&)> message = [](const World& /*world*/) { return "Error"; };
  std::mt19937 random;
  Abilities abilities;
  std::int64_t launches = 0;
  std::int64_t most_launches = 5000;
  Diagnosis found;
};

}  // namespace deflake::detectors::simulated
