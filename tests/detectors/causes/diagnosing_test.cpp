#include "detectors/causes/diagnosing.hpp"

#include <cmath>

#include <fmt/ranges.h>

#include "detectors/causes/diagnosis_text.hpp"
#include "detectors/causes/lab.hpp"
#include "detectors/runs/signature.hpp"
#include "tests/detectors/causes/simulated_suite.hpp"
#include "tests/support/catch.hpp"

namespace deflake::detectors::simulated {
namespace {

using Rule = std::function<bool(const World&)>;

// How often each diagnosis is given, over so many seeds.
std::map<std::string, int> diagnoses_of(const Rule& rule, std::uint32_t seeds,
                                        const Abilities& abilities = like_pytest) {
  std::map<std::string, int> counts;
  for (std::uint32_t seed = 1; seed <= seeds; ++seed) ++counts[Suite{30, rule, seed, abilities}.diagnosed()];
  return counts;
}

}  // namespace

TEST_CASE("each cause is named") {
  for (const auto& [expected, rule] : std::vector<std::pair<std::string, Rule>>{
           {"broken", [](const World& /*w*/) { return true; }},
           {"not_reproduced", [](const World& /*w*/) { return false; }},
           {"polluted 17", [](const World& w) { return w.ran(17); }},
           {"polluted 21 4", [](const World& w) { return w.ran(4) && w.ran(21); }},
           {"polluted 12 21 4", [](const World& w) { return w.ran(4) && w.ran(12) && w.ran(21); }},
           {"polluted 9", [](const World& w) { return w.is_dirty(9, [](int other) { return other == 20; }); }},
           {"polluted 9", [](const World& w) { return w.is_dirty(9, [](int /*other*/) { return true; }); }},
           {"dependent 11", [](const World& w) { return !w.ran(11); }},
           {"dependent 11 25", [](const World& w) { return !w.ran(11) || !w.ran(25); }},
           {"seed", [](const World& w) { return w.hash_seed % 3 == 0; }},
           {"seed", [](const World& w) { return w.hash_seed % 30 == 0; }},
           {"clock", [](const World& w) { return w.conditions.time_zone == "West"; }},
           {"clock", [](const World& w) { return w.conditions.time_zone != "West"; }},
           {"clock", [](const World& w) { return w.conditions.date == "Sunday"; }},
           {"load", [](const World& w) { return w.chance(w.conditions.load == Load::cores ? 0.7 : 0.02); }},
           {"load", [](const World& w) { return w.conditions.load == Load::copies; }},
           {"chance", [](const World& w) { return w.chance(0.2); }},
           // What would keep step with a control that merely alternates.
           {"chance", [](const World& w) { return w.launch % 2 == 0; }},
           {"chance", [](const World& w) { return w.launch % 2 == 1; }},
           {"chance", [](const World& w) { return w.launch % 3 == 2; }},
           // It cannot run twice in one process, and no other test is to blame for that.
           {"not_reproduced", [](const World& w) { return w.ran(0); }},
           // Nor is any clock to blame if faking one breaks it.
           {"not_reproduced", [](const World& w) { return !w.conditions.date.empty(); }},
           {"none", [](const World& w) { return w.launch > 1; }}}) {
    Suite suite{30, rule};
    CHECK(suite.diagnosed() == expected);
    CHECK((suite.found.reproduced.failed > 0) == (expected != "not_reproduced"));
  }
}

TEST_CASE("a polluter takes launches that grow with the logarithm of the suite") {
  for (const auto& [size, most] : {std::pair{200, 20}, {3200, 24}}) {
    for (const int polluter : {1, size / 3, size - 1}) {
      Suite suite{size, [&](const World& w) { return w.ran(polluter); }};
      CHECK(suite.diagnosed() == fmt::format("polluted {}", polluter));
      CHECK(suite.launches <= most);
    }
  }
}

TEST_CASE("a runner that only shuffles finds a polluter that usually runs later, and keeps the seed") {
  Suite suite{30, [](const World& w) { return w.ran(17); }, 1, like_go};
  CHECK(suite.diagnosed() == "polluted 17");
  CHECK(suite.found.reproducer.seeds.contains(SeedKind::order));
}

TEST_CASE("chance is not taken for a cause") {
  for (const double rate : {0.05, 0.3, 0.5, 0.8}) {
    auto counts = diagnoses_of([&](const World& w) { return w.chance(rate); }, 200);
    INFO(fmt::format("{}: {}", rate, counts));
    CHECK(counts["chance"] + counts["none"] + counts["broken"] >= 198);
    CHECK(counts["chance"] >= 190);
  }
}

TEST_CASE("a polluter that acts only now and then, or beside chance, is found or left unnamed") {
  for (const auto& [alone, polluted, least] : {std::tuple{0.0, 0.5, 90}, {0.0, 0.8, 95}, {0.1, 1.0, 90}}) {
    auto counts =
        diagnoses_of([&, a = alone, p = polluted](const World& w) { return w.chance(w.ran(17) ? p : a); }, 100);
    INFO(fmt::format("{} {}: {}", alone, polluted, counts));
    CHECK(counts["polluted 17"] >= least);
    CHECK(counts["polluted 17"] + counts["none"] + counts["chance"] >= 99);
  }
}

TEST_CASE("what failed in CI is tried first") {
  const Rule needs_both = [](const World& w) { return w.ran(5) && w.hash_seed == 777'777; };
  Suite suite{30, needs_both};
  CHECK(suite.diagnosed({.failed_under = {{.after = {Suite::test(3), Suite::test(5)},
                                           .seeds = {{SeedKind::hash, 777'777}}}}}) == "polluted 5");
  Suite rare{30, [](const World& w) { return w.hash_seed == 777'777; }};
  CHECK(rare.diagnosed({.failed_under = {{.after = {Suite::test(3)}, .seeds = {{SeedKind::hash, 777'777}}}}}) ==
        "seed");
}

TEST_CASE("another error than the known flake is passed over, or said to be that") {
  const Clues clues{.signatures = {signature_of("Timeout").id}};
  Suite both{30, [](const World& w) { return !w.ran(11) || w.conditions.time_zone == "East"; }};
  both.message = [](const World& w) { return w.ran(11) ? "Timeout" : "No such user"; };
  CHECK(both.diagnosed(clues) == "clock");
  CHECK(both.found.reproducer.after.size() == 1);
  Suite other{30, [](const World& w) { return w.ran(17); }};
  CHECK(other.diagnosed(clues) == "polluted 17");
  CHECK(contains(describe_diagnosis(other.found), "another error"));
}

TEST_CASE("a search that is cut short names no cause, and says what it has seen") {
  Suite suite{200, [](const World& w) { return w.ran(17); }};
  suite.most_launches = 6;
  CHECK(suite.diagnosed() == "none");
  CHECK(describe_diagnosis(suite.found) ==
        "No cause is confirmed. After 199 tests it failed 1 of 1 time, and alone it failed 0 of 1 time. The search was "
        "cut short.");
  Suite failing{30, [](const World& /*w*/) { return true; }};
  failing.most_launches = 3;
  CHECK(failing.diagnosed() == "none");
}

TEST_CASE("the odds of a difference") {
  CHECK(std::round(odds_of_a_difference({0, 4}, {5, 0})) == 126);
  CHECK(odds_of_a_difference({20, 20}, {20, 20}) < 0.3);
}

}  // namespace deflake::detectors::simulated
