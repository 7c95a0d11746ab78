#pragma once

#include "model/causes/diagnosis.hpp"

namespace deflake::detectors {

// As a person types it: the runner's own id where that names just this test, or else SUITE::NAME.
std::string typed_name(const Test& test);

// The same as the arguments of one of our commands.
std::vector<std::string> words_to_name(const Test& test);

// A few plain sentences on what was found.
std::string describe_diagnosis(const Diagnosis& diagnosis);

// "failed 5 of 5 times"
std::string describe_failures(const Counts& counts);

// So many runs show a failure 99 times in 100, at the rate that was seen.
std::int64_t runs_to_reproduce(const Counts& seen);

// What follows `deflake` to run the test under these conditions, up to `runs` times, and lacks only the test command.
std::vector<std::string> words_to_reproduce(const Test& test, const Conditions& conditions, std::int64_t runs);

}  // namespace deflake::detectors
