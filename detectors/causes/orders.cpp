#include "detectors/causes/orders.hpp"

#include "detectors/verdicts/retries.hpp"

namespace deflake::detectors {
namespace {

constexpr std::int64_t telling_shuffles = 3;
constexpr int random_orders = 6;
constexpr std::size_t most_cross_sections = 40;

bool is_other(const Test& test, const Test& other) {
  return other.suite != test.suite || (other.name != test.name && !test.name.starts_with(other.name + "/"));
}

// Its own file's tests, and then all, as far as that is more and could matter.
std::vector<std::vector<Test>> circles_around(const Test& test, const std::vector<Test>& others, bool home_is_all) {
  auto home = others;
  std::erase_if(home, [&](const Test& other) {
    return other.suite != test.suite && (test.file.empty() || other.file != test.file);
  });
  std::vector<std::vector<Test>> circles;
  if (!home.empty()) circles.push_back(home);
  if (home.size() < others.size() && !home_is_all) circles.push_back(others);
  return circles;
}

void add_shuffles(std::vector<Conditions>& orders, const std::vector<std::vector<Test>>& circles, std::int64_t first,
                  std::int64_t last) {
  for (const auto& circle : circles) {
    for (auto seed = first; seed <= last; ++seed)
      orders.push_back({.after = circle, .seeds = {{SeedKind::order, seed}}});
  }
}

// Where a suite's set-up cleans up after each of its tests, only the last to run can pollute. So each gets a launch in
// which it is its suite's only test.
void add_cross_sections(std::vector<Conditions>& orders, const std::vector<Test>& others, const Abilities& abilities) {
  std::map<std::string_view, std::size_t> counts;
  std::vector<std::vector<Test>> sections;
  for (const auto& other : others) {
    const auto place = counts[other.suite]++;
    if (place == sections.size() && place < most_cross_sections) sections.emplace_back();
    if (place < sections.size()) sections[place].push_back(other);
  }
  if (counts.size() < 2) return;
  for (const auto& section : sections) {
    abilities.shuffles > 0 ? add_shuffles(orders, {section}, 1, 2) : orders.push_back({.after = section});
  }
}

}  // namespace

std::optional<Conditions> conditions_of(const Test& test, std::span<const Worker> workers, Seeds seeds) {
  for (const auto& worker : workers) {
    const auto place = std::ranges::find_if(worker.tests, [&](const Test& one) { return is_same_test(one, test); });
    if (place == worker.tests.end()) continue;
    for (const auto& [kind, value] : worker.seeds) seeds[kind] = value;
    Conditions conditions{.seeds = std::move(seeds)};
    std::copy_if(worker.tests.begin(), place, std::back_inserter(conditions.after),
                 [&](const Test& other) { return is_other(test, other); });
    return conditions;
  }
  return std::nullopt;
}

std::vector<Worker> up_to_last_of(const std::vector<Test>& tests, std::vector<Worker> workers) {
  const auto names = names_of_tests(tests);
  for (auto& [seeds, ran] : workers) {
    while (!names.empty() && !ran.empty() && !names.contains({ran.back().suite, ran.back().name})) ran.pop_back();
  }
  std::erase_if(workers, [](const Worker& worker) { return worker.tests.empty(); });
  return workers;
}

std::vector<Test> others_than(const Test& test, std::span<const Worker> workers) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  std::vector<Test> others;
  for (const auto& worker : workers) {
    for (const auto& other : worker.tests) {
      if (is_other(test, other) && seen.emplace(other.suite, other.name).second) others.push_back(other);
    }
  }
  return others;
}

std::vector<Conditions> telling_orders(const Test& test, const std::vector<Test>& others, const Abilities& abilities,
                                       const Seeds& usual_seeds) {
  std::vector<Conditions> orders;
  for (const auto& circle : circles_around(test, others, false)) {
    auto& usual = orders.emplace_back(Conditions{.after = circle});
    if (!abilities.sets_order && usual_seeds.contains(SeedKind::order))
      usual.seeds[SeedKind::order] = usual_seeds.at(SeedKind::order);
    if (abilities.sets_order && circle.size() > 1) orders.push_back({.after = {circle.rbegin(), circle.rend()}});
    if (abilities.interleaves && circle.size() > 2) orders.push_back({.after = circle, .after_each = true});
  }
  if (!abilities.sets_order) {
    add_shuffles(orders, circles_around(test, others, abilities.isolates_suites), 1,
                 std::min(abilities.shuffles, telling_shuffles));
  }
  return orders;
}

std::vector<Conditions> further_orders(const Test& test, const std::vector<Test>& others, const Abilities& abilities,
                                       std::mt19937& random) {
  std::vector<Conditions> orders;
  const auto circles = circles_around(test, others, abilities.isolates_suites);
  if (!abilities.sets_order) add_shuffles(orders, circles, telling_shuffles + 1, abilities.shuffles);
  for (const auto& circle : circles) {
    for (int count = 0; count < random_orders && circle.size() > 1; ++count) {
      auto tests = circle;
      // Where the order is fixed, a part of them may still have the polluter and lack what cleans up.
      abilities.sets_order ? std::shuffle(tests.begin(), tests.end(), random)
                           : void(std::erase_if(tests, [&](const Test& /*test*/) { return random() % 2 == 0; }));
      if (!tests.empty()) orders.push_back({.after = std::move(tests)});
    }
  }
  if (!abilities.interleaves && !abilities.isolates_suites) add_cross_sections(orders, others, abilities);
  return orders;
}

}  // namespace deflake::detectors
