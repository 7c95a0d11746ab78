#pragma once

#include "model/projects/project.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/runs/test_set.hpp"

namespace deflake::detectors {

// What the settings and the passing of days do to the list, with no failure.

// Whether the list has yet to follow the project's settings. While servers are replaced in turn their config files may
// differ, and the list follows the one that started last.
bool has_newer_settings(const Project& project, TimePoint now);
void note_settings_followed(Project& project);

// These two close an entry, held platforms too, and give an `enable` if it was open.
// The first gives nullopt, and changes nothing, where the settings let it stay.
std::optional<std::vector<Decision>> close_by_settings(Quarantine& quarantine, const ReleaseMark& mark,
                                                       const Settings& settings);
std::vector<Decision> close_as_absent(Quarantine& quarantine, const ReleaseMark& mark, const Settings& settings);

// Lists an entry of `always_disable`.
std::vector<Decision> list_by_settings(Quarantine& quarantine, const AlwaysDisabled& entry, TimePoint now,
                                       const Settings& settings);

// The tests that count as present in a run that does not show them. Many runners leave a skipped test out of their
// reports, and what a person disabled must not come back for that.
TestSet skipped_by_hand(std::span<const Listing> listings, const std::string& platform);

}  // namespace deflake::detectors
