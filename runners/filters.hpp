#pragma once

#include "model/runs/test.hpp"
#include "util/error.hpp"
#include "util/system/system.hpp"

// The pieces from which runners make their filters.
namespace deflake::runners {

// With a backslash before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special);

// A regular expression that matches just this text.
std::string regex_literal(std::string_view text);

// A runner would take a leading dash for a flag.
std::string as_path(const std::string& path);

// What `item` makes of each test, sorted, and each once. It returns "" for a test that it cannot name.
std::string join_tests(std::span<const Test> tests, std::string (*item)(const Test&), std::string_view separator);
std::string lines_of_tests(std::span<const Test> tests, std::string (*item)(const Test&));

// Less those with a control character in their names, which no filter can leave out exactly.
std::vector<Test> plainly_named(std::span<const Test> tests);

// Refuses a filter that the runner could not take as one argument.
Result<std::string> as_argument(std::string_view runner, std::string filter, std::size_t limit = longest_argument);

}  // namespace deflake::runners
