#pragma once

#include "runners/runner.hpp"

namespace deflake::runners::gtest {

// A `read_line` for what GoogleTest prints and its report lacks: failures outside tests or in earlier repeats, and an
// early stop, however it was asked for. Only the full output of GoogleTest's own `main` shows that nothing but tests
// failed the program, and even that leaves it to `has_checks_at_exit`, which is asked after a failure.
class Console {
 public:
  explicit Console(std::function<bool()> has_checks_at_exit) : has_checks_at_exit_{std::move(has_checks_at_exit)} {}

  void operator()(std::string_view line, Account& account);

 private:
  void read_in_test(std::string_view line);
  void read_between_tests(std::string_view line, Account& account);

  // One pass of a program over its tests.
  struct Round {
    bool begun = false;
    bool ended = false;
    std::string failed;  // The first test that did.
    bool skipped_after_failure = false;
    bool ran_after_failure = false;
  };

  std::function<bool()> has_checks_at_exit_;
  bool has_usual_main_ = false;
  Round round_;
  std::string running_;
};

}  // namespace deflake::runners::gtest
