#pragma once

#include <array>
#include <map>

#include "model/runs/test.hpp"

namespace deflake {

// The runs that stand in one column.
struct Side {
  std::string label;
  std::string commit;
  std::vector<RunId> runs;
  std::int64_t problems = 0;  // Those of its runs, and one for each missing shard.
};

// What became of a test in one side's own runs. The last that applies to any of its variants.
enum class Fate : std::uint8_t { absent, skipped, passed, flaky, failed, error };
constexpr auto names_of(Fate /*unused*/) {
  return std::to_array<std::string_view>({"absent", "skipped", "passed", "flaky", "failed", "error"});
}

// Tests, not attempts. `everywhere`, `on_some`, `only_here` and `unnamed` split the failures and errors.
struct FileCounts {
  std::int64_t tests = 0;
  std::int64_t failures = 0;
  std::int64_t errors = 0;
  std::int64_t skipped = 0;
  std::int64_t flaky = 0;
  std::int64_t everywhere = 0;
  std::int64_t on_some = 0;
  std::int64_t only_here = 0;
  std::int64_t unnamed = 0;

  std::int64_t failed() const { return failures + errors; }

  FileCounts& operator+=(const FileCounts& other) {
    using F = FileCounts;
    for (const auto field : {&F::tests, &F::failures, &F::errors, &F::skipped, &F::flaky, &F::everywhere, &F::on_some,
                             &F::only_here, &F::unnamed})
      this->*field += other.*field;
    return *this;
  }
};

enum class Spread { only_here, on_some, everywhere };
constexpr auto names_of(Spread /*unused*/) {
  return std::to_array<std::string_view>({"only_here", "on_some", "everywhere"});
}

struct ComparedTest {
  Test test;
  std::vector<Fate> fates;       // One for each side.
  std::optional<Spread> spread;  // Of its failures; none where it only flaked.
  std::size_t side = 0;          // The first on which it failed, or else flaked.
  SignatureId signature;         // There.
};

// The tests that fail on one side alone, on some, or everywhere.
struct Difference {
  template <class Key>
  using Groups = std::vector<std::pair<Key, std::vector<TestId>>>;  // The largest first.

  Spread spread = Spread::only_here;
  std::size_t side = 0;  // The one alone.
  std::int64_t tests = 0;
  Groups<std::string> by_suite;
  Groups<SignatureId> by_failure;
};

// A test file, or a folder of them.
struct ComparedFile {
  std::string name;
  std::vector<FileCounts> cells;
  std::vector<ComparedTest> failing;  // Those that differ first.
};

struct Comparison {
  std::vector<Side> sides;
  std::vector<FileCounts> totals;
  std::optional<std::int64_t> budget;
  std::vector<ComparedFile> files;  // The greatest differences first, as are the folders.
  std::vector<ComparedFile> folders;
  std::vector<Difference> differences;
  std::map<SignatureId, std::string> messages;  // One failure's, for each.
  std::string summary;
};

// With `runs`, each list is a side. Else each platform and variant is one, on `commit` or on the newest they share.
struct ComparisonQuery {
  std::vector<std::vector<RunId>> runs;
  std::vector<std::string> platforms;
  std::string commit;
};

}  // namespace deflake
