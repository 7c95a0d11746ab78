#pragma once

#include "runners/runner.hpp"

// PHPUnit skips a test unless those that it `@depends` on have passed in the same run.
namespace deflake::runners::phpunit {

// These tests, and all of their classes that they depend on.
std::vector<Test> with_dependencies(std::vector<Test> tests, const Machine& machine);

// Those of these tests on which no other of their file depends.
std::vector<Test> without_dependants(std::vector<Test> tests, const Machine& machine);

// A run is not whole if its report has a test that was skipped for one that failed or was `left_out`. That may be
// any in a class with a failure: a failed setUpBeforeClass fails the first test, and skips the rest.
void note_skipped_dependants(const std::string& report, std::span<const Test> left_out, const Machine& machine,
                             Account& account);

}  // namespace deflake::runners::phpunit
