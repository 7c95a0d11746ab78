#include "runners/gtest/console.hpp"

#include "util/regex.hpp"

namespace deflake::runners::gtest {

void Console::operator()(std::string_view line, Account& account) {
  static const RE2 start{R"(\[ RUN      \] (.+))"};
  static const RE2 shuffled{R"(^Note: Randomizing tests' orders with a seed of (\d+))"};
  static const RE2 usual_main{R"(^Running main\(\) from (?:.*[/\\])?g(?:test|mock)_main\.cc\s*$)"};
  static const RE2 summary{R"(^\s*$|^\[  [A-Z ]{8}\] |^ *\d+ FAILED TEST|^  YOU HAVE \d|^Repeating all|^Note: )"};
  if (!running_.empty()) return read_in_test(line);
  if (const auto found = groups<1>(start, line)) {
    running_ = found->front();
    const auto dot = std::min(running_.find('.'), running_.size() - 1);
    if (!account.workers.empty())
      account.workers.back().tests.push_back({{}, running_.substr(0, dot), running_.substr(dot + 1)});
  } else if (const auto seed = groups<1>(shuffled, line)) {
    // Its report keeps the usual order.
    account.workers.push_back({{{SeedKind::order, parse_integer(seed->front()).value_or(0)}}});
  } else if (finds(usual_main, line)) {
    has_usual_main_ = true;
  } else if (contains(line, "[==========] Running ")) {
    round_ = {.begun = true};
  } else {
    // Such as gMock's complaint of a leaked mock, with which it exits.
    account.other_checks |= round_.ended && !finds(summary, line);
    read_between_tests(line, account);
  }
}

// Only its own name ends a test, which may have started another GoogleTest program.
void Console::read_in_test(std::string_view line) {
  static const RE2 end{R"(\[(       OK |  FAILED  |  SKIPPED )\] (.+))"};
  const auto found = groups<2>(end, line);
  if (!found || !found->at(1).starts_with(running_)) return;
  const auto outcome = trim(found->at(0));
  if (!round_.failed.empty()) (outcome == "SKIPPED" ? round_.skipped_after_failure : round_.ran_after_failure) = true;
  if (round_.failed.empty() && outcome == "FAILED") round_.failed = running_;
  running_.clear();
}

void Console::read_between_tests(std::string_view line, Account& account) {
  const bool failed = !round_.failed.empty();
  if (line.ends_with(": Failure")) {
    account.other_checks = true;
    if (round_.begun && account.problems.empty())
      account.problems.push_back("GoogleTest failed outside any test, as in SetUpTestSuite: " + quote(line));
  } else if (line.starts_with("Repeating all tests") && !contains(line, "(iteration 1)") && failed) {
    account.problems = {fmt::format("{} failed in a repeat that GoogleTest does not report, as it keeps only the last",
                                    quote(round_.failed))};
  } else if (round_.begun && line.starts_with("[==========] ") && contains(line, " ran.")) {
    round_.ended = true;
    // To stop early, it skips every later test.
    if (account.finished != false) account.finished = round_.ran_after_failure || !round_.skipped_after_failure;
    account.other_checks = failed && (!has_usual_main_ || has_checks_at_exit_());
  }
}

}  // namespace deflake::runners::gtest
