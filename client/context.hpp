#pragma once

#include <string>

#include "cli/options.hpp"
#include "util/error.hpp"

// Finds what the flags leave out, from the CI system and from git.
namespace deflake::cli {

// The run's parameters, checked as the server would. `runtime` is the default variant.
Result<Parameters> describe_run(const Options& options, const std::string& runtime);

std::string project_name(const Options& options);

}  // namespace deflake::cli
