#include "detectors/runs/results.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::results_test {
namespace {

using namespace detectors;

// An execution is of test 1, unless its name is another number.
Execution as(Outcome outcome, Execution execution) {
  execution.outcome = outcome;
  return execution;
}
Execution passes(const Execution& execution = {}) { return as(Outcome::passed, execution); }
Execution fails(const Execution& execution = {}) { return as(Outcome::failed, execution); }
Execution skips(const Execution& execution = {}) { return as(Outcome::skipped, execution); }

using Executions = std::vector<Execution>;

// Its `last_failures` are cleared, since the report does not outlive the call.
Results arranged(const Executions& executions, const Run& run = {}, Trust trust = {}) {
  Report report;
  report.executions = executions;
  std::vector<TestId> ids;
  ids.reserve(executions.size());
  for (const auto& execution : executions) ids.emplace_back(parse_integer(execution.name).value_or(1));
  auto results = arrange(run, report.executions, ids, read_failure_texts(report), trust, defaults);
  results.last_failures.clear();
  return results;
}

std::string parts(const Executions& executions, const Run& run = {}, Trust trust = {}) {
  return show_each(arranged(executions, run, trust).parts, "; ", [](const RunPart& part) {
    const auto ran = show_each(part.ran, ",", [&](TestId test) {
      return fmt::format("{}{}", test, part.repeats.contains(test) ? fmt::format("x{}", part.repeats.at(test)) : "");
    });
    return join_present({part.variant, part.isolated ? "isolated" : "", part.reliable ? "" : "unreliable", "ran " + ran,
                         part.skipped.empty() ? "" : "skipped " + show_all(part.skipped)},
                        " ");
  });
}

TEST_CASE("a run has a part for each variant, isolation and reliability") {
  check_rows({
      {"no test", parts({}), "none"},
      {"tests are in the order of their ids", parts({passes({.name = "2"}), fails()}), "ran 1,2"},
      {"one that ran three times", parts({fails(), passes({.name = "2"}), fails(), passes()}), "ran 1x3,2"},
      {"one that was skipped", parts({skips(), passes({.name = "2"})}), "ran 2 skipped 1"},
      {"one that was skipped and also ran", parts({skips(), passes()}), "ran 1"},
      {"two variants", parts({passes({.variant = "b"}), passes({.variant = "a"})}), "a ran 1; b ran 1"},
      {"the run's variant comes first", parts({passes({.variant = "a"})}, {.variant = "py3"}), "py3/a ran 1"},
      {"a retry in isolation", parts({fails(), passes({.isolated = true})}), "ran 1; isolated ran 1"},
      {"an isolated run", parts({fails(), passes({.isolated = true})}, {.isolated = true}), "isolated ran 1x2"},
      {"a result from a cache", parts({passes(), passes({.name = "2", .replayed = true})}), "ran 1; unreliable ran 2"},
      {"a run whose passes are not trusted", parts({passes()}, {}, {.passes = false}), "unreliable ran 1"},
  });
}

TEST_CASE("a run counts each test once, and keeps each execution's duration") {
  const auto results = arranged({passes({.name = "2", .duration_ms = 30}), fails({.duration_ms = 10}),
                                 passes({.duration_ms = 20}), passes({.variant = "a"}), skips({.name = "3"})});
  check_rows({
      {"its tests include the skipped", show_all(results.tests), "1,2,3"},
      {"those that ran do not", std::to_string(results.tests_run), "2"},
      {"durations are by test, then attempt", show_all(results.parts.at(0).durations_ms), "10,20,30"},
  });
}

TEST_CASE("a variant over 1,000 bytes is cut, and stays distinct") {
  const auto variant = [](const std::string& text) { return arranged({passes()}, {.variant = text}).parts[0].variant; };
  const std::string longest(1000, 'v');
  check_rows<bool>({
      {"1,000 bytes stay", variant(longest) == longest, true},
      {"more are cut", variant(longest + "a").size() == 1000, true},
      {"two that differ after the cut", variant(longest + "a") == variant(longest + "b"), false},
  });
}

std::string attempts(const Executions& executions, Trust trust = {}) {
  return show_each(arranged(executions, {}, trust).failures, ", ", [](const Failure& failure) {
    return join_present({failure.variant, failure.attempts, failure.reliable ? "" : "unreliable"}, " ");
  });
}

TEST_CASE("a failure is one test's attempts in one variant") {
  check_rows({
      {"it passed", attempts({passes(), skips()}), "none"},
      {"attempts keep their order, and a skip is none", attempts({fails(), skips(), passes(), fails()}), "FPF"},
      {"isolated ones are in lower case", attempts({fails(), fails({.isolated = true}), passes({.isolated = true})}),
       "Ffp"},
      {"a pass in another variant is no retry", attempts({fails({.variant = "a"}), passes({.variant = "b"})}), "a F"},
      {"nor is a pass from a cache", attempts({fails(), passes({.replayed = true})}), "F"},
      {"a failure from a cache is judged, whatever passed", attempts({fails({.replayed = true}), passes()}),
       "F unreliable"},
      {"but gives way to a fresh one", attempts({fails({.replayed = true}), fails()}), "F"},
      {"an untrusted upload", attempts({fails()}, {.failures = false}), "F unreliable"},
      {"a run that crashed still has its retries", attempts({fails(), passes()}, {.passes = false}), "FP"},
  });
}

Failure failure(const Executions& executions) { return arranged(executions).failures.at(0); }

// "message [the signature of the last attempt] of N"
std::string errors(const Executions& executions) {
  const auto results = arranged(executions);
  const auto& found = results.failures.at(0);
  return fmt::format("{} [{}] of {}", found.message, results.signatures.at(found.signature).text,
                     found.signatures.size());
}

TEST_CASE("a failure is described by its last failed attempt, and knows the errors of all") {
  const auto late = fails({.message = "late by 3", .duration_ms = 10, .is_error = true});
  const auto full = fails({.message = "No space left on device", .duration_ms = 20});
  const auto near = fails({.message = "assert 1.5 == 1 ± 0.1"});
  const auto far = fails({.message = "Failed", .trace = "assert 4 == 1 ± 0.1"});
  check_rows({
      {"one error twice", errors({late, fails({.message = "late by 4"})}), "late by 4 [late by #] of 1"},
      {"two errors", errors({full, late, passes()}), "late by 3 [late by #] of 2"},
      {"an attempt without text is no other error", errors({late, fails()}), "late by 3 [late by #] of 1"},
      {"unless none has any", errors({fails()}), " [] of 1"},
      {"every attempt is the machine's fault", failure({full, full}).infrastructure, "disk full"},
      {"only the first is", failure({full, late}).infrastructure, ""},
      {"only the last is", failure({late, full}).infrastructure, ""},
      {"the worst mismatch counts, from a trace too",
       fmt::format("{:g}", failure({far, near}).mismatch.value().absolute.value()), "3"},
      {"the time is that of the failed attempts, where known",
       std::to_string(failure({late, full, near, passes({.duration_ms = 5})}).duration_ms), "30"},
      {"the last attempt says whether it is an error",
       fmt::format("{} {}", failure({full, late}).is_error, failure({late, full}).is_error), "true false"},
  });
}

TEST_CASE("the texts of failed executions are read, and their messages cut to 500 bytes") {
  const std::string message(501, 'a');
  Report report;
  report.executions = {fails({.message = "first"}), fails({.message = message}), passes({.message = "fine"})};
  const Execution* last = &report.executions[1];
  const auto texts = read_failure_texts(report);
  const auto results = arrange({.id = 4_run}, report.executions, std::vector(3, 1_test), texts, {}, defaults);
  check_rows<bool>({
      {"a pass has none", texts.size() == 2, true},
      {"the message is cut", texts.at(last).headline == message.substr(0, 497) + "…", true},
      {"the signature is of the whole", texts.at(last).signature.text.ends_with("…"), false},
      {"the last failed attempt is kept for its whole text", results.last_failures == std::vector{last}, true},
      {"the failure knows its run", results.failures.at(0).run == 4_run, true},
  });
}

TEST_CASE("a run's failure is found by test and variant") {
  const auto results =
      arranged({fails({.variant = "a"}), fails({.variant = "b"}), fails({.name = "3", .variant = "c"})});
  const auto find = [&](TestId test, const char* variant) {
    const auto* found = results.failure_of(test, variant);
    return found == nullptr ? "none" : fmt::format("{} {}", found->test, found->variant);
  };
  check_rows({
      {"its first variant", find(1_test, "a"), "1 a"},
      {"its second", find(1_test, "b"), "1 b"},
      {"the next test's variant", find(1_test, "c"), "none"},
      {"a test that did not fail", find(2_test, "c"), "none"},
      {"one past the last", find(4_test, "c"), "none"},
  });
}

}  // namespace
}  // namespace deflake::tables::results_test
