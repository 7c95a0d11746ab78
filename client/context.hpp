#pragma once

#include <functional>

#include "client/connection.hpp"
#include "client/tested_code.hpp"

// Finds what the flags leave out, from the CI system, from git and from the environment.
namespace deflake::client {

// The run's parameters, checked as the server would. One that is given empty is not looked for.
// `runtime` finds the default variant.
Result<Parameters> describe_run(Parameters given, const std::function<std::string()>& runtime,
                                Tested tested = Tested::here);

// The one that is given, or else this machine's.
std::string platform_of(const Parameters& given);

std::string project_name(const Options& options);
fs::path cache_folder(const Options& options);

}  // namespace deflake::client
