#pragma once

#include <functional>

#include "client/connection.hpp"
#include "client/files.hpp"

// Finds what the flags leave out, from the CI system, from git and from the environment.
namespace deflake::client {

// The run's parameters, checked as the server would. One that is given empty is not looked for.
// `runtime` finds the default variant.
Result<Parameters> describe_run(Parameters run, const std::function<std::string()>& runtime);

std::string project_name(const Options& options);
fs::path cache_folder(const Options& options);

}  // namespace deflake::client
