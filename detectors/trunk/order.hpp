#pragma once

#include <span>

#include "model/runs/run.hpp"

// The order of trunk's commits. A commit follows its parents. Where they are not known, it has the place of the time
// of its first run, in milliseconds.
namespace deflake::detectors {

// A run cannot have happened after it arrived. Returns a warning where its clock was far ahead.
std::optional<std::string> rein_in_time(Run& run);

// The place of a commit that has none yet. `ancestors` has those of its first parent, of that one's and so on, 0 where
// it is not known. `last_place` is that of the newest commit so far.
std::int64_t place_of_new_commit(const Run& run, std::span<const std::int64_t> ancestors, std::int64_t last_place);

// Where a commit belongs, now that it is known to be the first parent of one at `child`.
inline std::int64_t place_of_parent(std::int64_t own, std::int64_t child) {
  return own != 0 && own < child ? own : child - 1;
}

}  // namespace deflake::detectors
