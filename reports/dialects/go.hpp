#pragma once

#include "reports/builder.hpp"

// What `go test -json` and the JUnit XML made from it have in common.
namespace deflake::reports {

// A test's output without the lines that only frame it, such as "=== RUN" and "--- FAIL".
std::string without_go_framing(std::string_view output);

// A panic or a timeout ends the whole package, so it is a problem of the run as well as that test's failure.
void check_for_go_crash(const Execution& failure, Builder& out);

// The indices of the failures that a parent has only because a subtest failed.
std::vector<std::size_t> find_go_mirrors(std::span<Execution* const> tests);

}  // namespace deflake::reports
