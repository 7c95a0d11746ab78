#pragma once

#include <set>

#include "model/causes/recipe.hpp"
#include "model/door/vetting.hpp"
#include "model/runs/counts.hpp"
#include "model/runs/parameters.hpp"
#include "util/digest.hpp"

namespace deflake {

constexpr std::int32_t unknown_duration = -1;

// One execution of a test. Its text is valid UTF-8 without NUL, and belongs to the Report.
struct Execution {
  std::string_view suite;
  std::string_view name;
  std::string_view variant;   // Added to the run's.
  std::string_view file;      // Not part of the test's identity.
  std::string_view selector;  // What the runner takes to run this test again, where suite and name are not enough.
  std::string_view message;
  std::string_view trace;
  std::string_view folder;  // Where its runner was started, from the run's folder.
  std::int32_t duration_ms = unknown_duration;
  // Executions of one name are attempts of one test only where this is equal. Readers settle that, and no one else
  // needs it.
  std::uint32_t source = 0;
  std::uint32_t fingerprint = 0;  // One more than its index in Report::fingerprints, or 0.
  Outcome outcome = Outcome::passed;
  bool is_error = false;  // The runner calls its failure an error.
  bool isolated = false;
  bool replayed = false;  // From a cache: it is judged, but is not reliable.
};

// Owns many small strings at little cost each. Views into it survive moving the pool.
class TextPool {
 public:
  std::string_view keep(std::string_view text);
  void absorb(TextPool&& other);

 private:
  std::vector<std::vector<char>> blocks_;
};

// Gives a suite, as an earlier release stored it, the spelling that it has now.
using Respelling = std::string (*)(std::string_view suite);

// What an upload's files say, in one shape for every format.
struct Report {
  Report() = default;
  Report(Report&&) = default;
  Report& operator=(Report&&) = default;

  // A test that appears again was tried again, in this order.
  std::vector<Execution> executions;
  // Counts what the files show, which includes entries that are no tests and so are not among `executions`.
  Counts counts;
  // The failures among `counts` whose tests the files do not name.
  std::int64_t unnamed_failures = 0;
  std::vector<FileTotals> totals;
  // Of each file that a build cache may hand out again. One that was seen before is a replay.
  std::vector<Digest> fingerprints;
  // Failures that belong to no test. They cannot be excused.
  std::vector<std::string> problems;
  // The quoted name of each file that shows a failure and is in no format that is read.
  std::vector<std::string> unread;
  std::vector<std::string> warnings;
  std::set<Respelling> respellings;  // Those that its tests may have undergone.
  bool respells_into_known = false;  // Other runs may have had the new spelling all along, as on another system.
  // What the report says about its own run.
  Parameters parameters;
  // Whether the runner would have exited with an error for these failures. A flake that passed on its own retry does
  // not count.
  bool explains_exit_code = false;
  // Exit codes by which this runner says that it did not finish, whatever else failed.
  std::vector<std::int64_t> abort_codes;
  // Its results are further attempts at the tests of the upload's other files, wherever those lie.
  bool is_retries = false;
  Vetting vetting;
  std::optional<Recipe> recipe;
  std::string_view producer;  // The runner that wrote it; among several, one that had a failure.
  Digest digest;
  TextPool text;
};

}  // namespace deflake
