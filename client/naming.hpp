#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "model/runs/test.hpp"
#include "util/error.hpp"

// Which test a person means by what they typed.
namespace deflake::cli {

// The one among `tests` that options.test and options.suite name. `where` completes "no test … is".
Result<Test> choose_test(const std::vector<Test>& tests, const Options& options, const std::string& where);

// The text that the meant test's name is sure to hold, to search for.
std::string search_text_for(const std::string& typed);

// The N of "#N".
std::optional<std::int64_t> entry_number(const std::string& typed);

}  // namespace deflake::cli
