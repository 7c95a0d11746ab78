#pragma once

#include "runners/editor.hpp"
#include "runners/filters.hpp"

namespace deflake::runners {

// Jest and Vitest take one pattern for a test's full title, in whatever file.
struct TitleFilter {
  std::string_view runner;
  std::string (*title_pattern)(const Test& test);
  std::string_view coverage_off;  // A few tests cannot meet a threshold that was set for all of them.

  std::string only(std::span<const Test> tests) const {
    return "^ ?(?:" + join_tests(tests, title_pattern, "|") + ")$";
  }
  std::string except(std::span<const Test> tests) const { return "^(?!" + only(plainly_named(tests)).substr(1) + ")"; }

  Result<Plan> select(const Selection& selection, Editor& command) const {
    if (selection.is_all()) return command.finish();
    const auto own = command.take({"-t", "--testNamePattern", "--test-name-pattern"});
    auto pattern = selection.is_only() ? only(selection.tests) : except(selection.tests);
    if (selection.is_except() && !own.empty()) pattern += fmt::format("(?=.*(?:{}))", own.back());
    if (const auto fits = as_argument(runner, pattern); !fits) return fail(fits.error());
    command.add({"--testNamePattern=" + pattern});
    if (selection.is_only()) command.add({std::string{coverage_off}});
    return command.finish();
  }
};

}  // namespace deflake::runners
