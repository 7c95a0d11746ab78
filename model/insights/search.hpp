#pragma once

#include <array>
#include <string>

namespace deflake {

enum class LandmarkKind { commit, pull, entry, run };
constexpr auto names_of(LandmarkKind /*unused*/) {
  return std::to_array<std::string_view>({"commit", "pull", "entry", "run"});
}

// What a search can find besides tests.
struct Landmark {
  LandmarkKind kind = LandmarkKind::commit;
  std::string id;
  std::string name;  // Of an entry's test.
};

}  // namespace deflake
