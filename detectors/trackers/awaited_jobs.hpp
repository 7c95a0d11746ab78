#pragma once

#include "model/projects/settings.hpp"

namespace deflake::detectors {

// Which jobs a commit's status waits for. docs/statuses.md has the rule.

// By then a push has had all the runs that it will have.
constexpr std::chrono::hours time_to_settle{2};

// The earlier pushes, up to ten, that show which jobs the commit of `own` will have. `earlier` is newest first.
std::vector<std::string> pushes_alike(std::span<const Run> own, std::span<const Run> earlier);

struct EarlierPushes {
  std::vector<std::vector<Run>> runs;  // Of each.
  bool are_settled = true;             // Else a job that any of them has had counts as usual.
};

// Their names for people. It is never empty while no job of CI has run the commit's tests.
std::vector<std::string> awaited_jobs(std::span<const Run> own, const EarlierPushes& earlier, const Settings& settings);

}  // namespace deflake::detectors
