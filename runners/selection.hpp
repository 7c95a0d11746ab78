#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/runs/test.hpp"
#include "util/error.hpp"

// How each runner is told which tests to run. The list, the pages and the client share this.
namespace deflake {

enum class Runner { pytest, gtest, ctest, go, jest, vitest, playwright, nextest, maven, gradle };
constexpr auto names_of(Runner /*unused*/) {
  return std::to_array<std::string_view>(
      {"pytest", "gtest", "ctest", "go", "jest", "vitest", "playwright", "nextest", "maven", "gradle"});
}

// A regular expression that matches just this text.
std::string regex_literal(std::string_view text);

// Whether the runner can leave out this test and no other. Maven and Gradle cannot name one parameter set.
bool can_skip_exactly(Runner runner, const Test& test);

// What names just these tests: a filter, a regular expression or lines, as the runner takes it.
std::string selection_of(Runner runner, std::span<const Test> tests);

// The same turned round where the runner needs that, so that it runs all other tests.
std::string exclusion_of(Runner runner, std::span<const Test> tests);

// Refuses what the runner could not take as one argument.
Result<void> check_argument_size(Runner runner, std::string_view argument);

}  // namespace deflake
