#pragma once

#include "detectors/door/definitions.hpp"
#include "model/door/vetting.hpp"

// What a change does to tests, from its files before and after.
namespace deflake::detectors {

// A path is empty where the file is added or deleted. The two differ where git takes it to be renamed.
struct ChangedFile {
  std::string old_path;
  std::string new_path;
  Outline before;
  Outline after;
};

// Whether the change has added or edited the test's own lines, or else those of its file that are no other test's.
// There is one answer for each of `tests`, which are all of a run's, with folders from the repository's root.
std::vector<std::optional<Suspicion>> find_edits(std::span<const Test> tests, std::span<const ChangedFile> files);

// Whether a name has left its file, without which there is no rename.
bool may_rename(std::span<const ChangedFile> files);

// A test that has gone is one that has arrived if its file was renamed and it kept its name, or else if the two have
// one body and differ only in their file, their class or their name. Where several would fit, the test is new.
std::vector<Rename> find_renames(std::span<const Test> gone, std::span<const Test> arrived,
                                 std::span<const ChangedFile> files);

}  // namespace deflake::detectors
