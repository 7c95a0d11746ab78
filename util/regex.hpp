#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include <re2/re2.h>

namespace deflake {

// Whether the pattern is found anywhere in the text.
inline bool finds(const RE2& pattern, std::string_view text) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

// The first N groups of the pattern's first match. A group that took no part is empty.
template <std::size_t N>
std::optional<std::array<std::string_view, N>> groups(const RE2& pattern, std::string_view text) {
  std::array<re2::StringPiece, N + 1> pieces;
  if (!pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces.data(), N + 1)) return {};
  std::array<std::string_view, N> views;
  for (std::size_t index = 0; index < N; ++index) views[index] = {pieces[index + 1].data(), pieces[index + 1].size()};
  return views;
}

}  // namespace deflake
