#pragma once

#include "model/door/vetting.hpp"
#include "model/projects/settings.hpp"

// How often a test is repeated, and what its repeats come to.
namespace deflake::detectors {

enum class Vetted { open, sound, flaky };

// Wald's sequential test. A new test is flaky by one failure, and an old one never is.
Vetted weigh_repeats(const VettedTest& vetted, const Settings& settings);

// Whether more repeats would teach anything. A flake is repeated until its rate is roughly known. A test with a
// finding needs `passes_to_clear`.
bool needs_repeats(const VettedTest& vetted, std::int64_t passes_to_clear, const Settings& settings);

// So many passes in a row show that a test no longer fails as it did.
std::int64_t passes_to_clear(std::int64_t failures, std::int64_t attempts, const Settings& settings);

// So many attempts show a flake of this rate 19 times in 20; and the rate that so many show.
std::int64_t attempts_to_show(double rate);
double rate_shown_by(std::int64_t attempts);

// With its failure in the job, and the pass that made that a flake.
Attempts attempts_here(const VettedTest& vetted);

// The seconds that a job of this length may spend on vetting.
double budget_for(double job_seconds, const Settings& settings);

}  // namespace deflake::detectors
