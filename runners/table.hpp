#pragma once

#include "runners/runner.hpp"

// Each of these folders defines `runner()` in the namespace of its name.
#define DEFLAKE_RUNNERS(RUNNER) \
  RUNNER(pytest)                \
  RUNNER(gtest)                 \
  RUNNER(ctest)                 \
  RUNNER(go)                    \
  RUNNER(jest)                  \
  RUNNER(vitest)                \
  RUNNER(playwright)            \
  RUNNER(nextest)               \
  RUNNER(maven)                 \
  RUNNER(gradle)                \
  RUNNER(unittest)              \
  RUNNER(catch2)                \
  RUNNER(doctest)               \
  RUNNER(dotnet)                \
  RUNNER(rspec)                 \
  RUNNER(phpunit)               \
  RUNNER(mocha)                 \
  RUNNER(node)                  \
  RUNNER(bazel)                 \
  RUNNER(cargo)

namespace deflake::runners {

#define DEFLAKE_DECLARE(folder) \
  namespace folder {            \
  Runner runner();              \
  }
DEFLAKE_RUNNERS(DEFLAKE_DECLARE)
#undef DEFLAKE_DECLARE

// Those that the client can drive.
std::span<const Runner> all();

// "pytest, gtest, …"
std::string names();
std::string names_with_skip_lists();

// These give null where there is none.
const Runner* named(std::string_view name);
const Runner* of_producer(std::string_view producer);
// By the producer of its report, or else by its looks.
const Runner* of_test(const Test& test, std::string_view producer);

// The content of a file runners/*/deflake*, which the build embeds.
std::string_view plugin(std::string_view file_name);

}  // namespace deflake::runners
