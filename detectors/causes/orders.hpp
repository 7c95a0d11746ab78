#pragma once

#include <random>

#include "detectors/causes/bench.hpp"

// Which tests to put before the one in question, and how.
namespace deflake::detectors {

inline bool is_same_test(const Test& a, const Test& b) { return a.suite == b.suite && a.name == b.name; }

// The seeds and the tests with which its worker came to it. Nullopt where none did.
std::optional<Conditions> conditions_of(const Test& test, std::span<const Worker> workers, Seeds seeds = {});

// The workers that ran any of the tests, each as far as the last of them. Without any tests, all of each.
std::vector<Worker> up_to_last_of(const std::vector<Test>& tests, std::vector<Worker> workers);

// All but the test, and but for any parent of it, which would bring along every one of its subtests.
std::vector<Test> others_than(const Test& test, std::span<const Worker> workers);

// The few that show most effects of an order, those of its own file first, since they are likeliest and cheap. A test
// that cleans up after a polluter comes before it in one of the usual order and its reverse.
std::vector<Conditions> telling_orders(const Test& test, const std::vector<Test>& others, const Abilities& abilities,
                                       const Seeds& usual_seeds);

// For what those miss.
std::vector<Conditions> further_orders(const Test& test, const std::vector<Test>& others, const Abilities& abilities,
                                       std::mt19937& random);

}  // namespace deflake::detectors
