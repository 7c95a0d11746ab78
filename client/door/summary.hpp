#pragma once

#include "client/door/repeats.hpp"

// What the author is told of what was and was not vetted.
namespace deflake::client {

// "3 tests: 2 new, 1 edited"
std::string describe_candidates(std::span<const Candidate> candidates);

// Of those that were found sound. Empty where there is none.
std::string describe_sound(std::span<const Candidate> candidates, double seconds, const Settings& settings);

// A sentence for each reason for which some have no answer.
Words describe_unvetted(std::span<const Candidate> candidates, double budget, const Settings& settings);

}  // namespace deflake::client
