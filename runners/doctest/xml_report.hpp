#pragma once

#include "runners/runner.hpp"

// What doctest's XML reporter writes.
namespace deflake::runners::doctest {

// A test's suite is the name of its file, and then that of its TEST_SUITE, if it has one.
std::string native_report_of(const std::string& xml, Account& account);

// Those that --list-test-cases names, in their order, if the list is whole.
std::optional<std::vector<Test>> listed_tests(const std::string& xml);

}  // namespace deflake::runners::doctest
