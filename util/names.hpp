#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace deflake {

// An enum that is stored or sent declares `names_of(Enum)` beside itself: its words, in the order of its values.
// The words are part of the API and of the database, so they never change.
template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  const auto names = names_of(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace deflake
