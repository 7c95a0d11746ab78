#pragma once

#include "model/projects/settings.hpp"
#include "model/quarantine/decision.hpp"
#include "model/runs/failure.hpp"
#include "model/trunk/streak.hpp"

// Telling a test that trunk broke from one that flakes.
namespace deflake::detectors {

// The streak after a trunk run in which the test failed.
TrunkStreak extend_streak(std::optional<TrunkStreak> streak, const Run& run, const Failure& failure);

// The streak after a trunk run in which it passed at once, or nullopt if that ends it.
std::optional<TrunkStreak> interrupt_streak(TrunkStreak streak, const Run& run);

enum class Breakage { none, steady, on_first_try };

// Whether the streak is longer than the test's flake rate explains.
Breakage breakage_of(const TrunkStreak& streak, double flake_rate, const Settings& settings);

// `last_good` is empty if the test was never seen to pass on trunk.
Decision describe_breakage(Breakage breakage, const TrunkStreak& streak, const std::string& last_good,
                           const std::string& first_bad, const std::string& message);

}  // namespace deflake::detectors
