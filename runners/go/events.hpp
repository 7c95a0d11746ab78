#pragma once

#include "runners/go/command.hpp"

// What `go test` prints, with -json or without.
namespace deflake::runners::go {

// What it would have printed, had we not asked for -json.
std::string text_of_event(std::string_view line);

// A `reports_in` for a script's output. A package that runs again has been launched again.
Words launches_in(std::string_view events);

// A `read_line` for what a failed test may hide: the tests after it, a race, and what TestMain checks at the end.
// It also notes the seed with which each package was shuffled.
struct FailureReader {
  void operator()(std::string_view line, Account& account) const;

  bool fails_fast;
  std::optional<Parts> command;  // Unless a script hides it.
  const Machine* machine;
};

}  // namespace deflake::runners::go
