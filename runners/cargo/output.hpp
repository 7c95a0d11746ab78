#pragma once

#include "runners/runner.hpp"

// What `cargo test` prints to both streams, with Cargo's own messages in JSON.
namespace deflake::runners::cargo {

constexpr std::string_view suite_of_doc_tests = "doc-tests";

// By the file name of each test program, its suite as nextest has it: "shop", "shop::cart" or "shop::bin/till".
std::map<std::string, std::string> suites_in(std::string_view output);

// The `doctest` settings of the local libraries that were built.
std::set<bool> wishes_for_doc_tests(std::string_view output);

// A native report for each start of Cargo.
Words reports_in(std::string_view output);

// A `show_line`.
std::string without_messages(std::string_view line);

}  // namespace deflake::runners::cargo
