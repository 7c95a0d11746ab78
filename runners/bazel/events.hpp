#pragma once

#include "runners/runner.hpp"

namespace deflake::runners::bazel {

// Turns a file of Bazel's build events into a native report. A test is a target, since that is what Bazel can run
// again or leave out: its suite is "//package", and its message names the cases that failed in it.
std::string native_report_of(std::string_view events, const Machine& machine, Account& account);

}  // namespace deflake::runners::bazel
