#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace deflake {

// Whose assertion compared the numbers.
enum class Library { unknown, torch, numpy, pytest, unittest, gtest };
constexpr auto names_of(Library /*unused*/) {
  return std::to_array<std::string_view>({"unknown", "torch", "numpy", "pytest", "unittest", "gtest"});
}

// How far a computed number was from the expected one, as far as a failure's message says.
struct Mismatch {
  std::optional<double> absolute;  // These two are finite.
  std::optional<double> relative;  // To the expected number.
  std::optional<double> allowed_absolute;
  std::optional<double> allowed_relative;
  bool non_finite = false;  // A NaN or an infinity was compared.
  Library library = Library::unknown;
  bool needs_absolute = false;  // A zero may have been expected, which `relative` does not speak for.
  std::optional<double> share;  // `absolute` against the largest expected number, where the message shows them all.

  // Keeps the greater of each.
  void widen(const Mismatch& other) {
    needs_absolute |= other.needs_absolute || (absolute && !relative) || (other.absolute && !other.relative);
    for (const auto field : {&Mismatch::absolute, &Mismatch::relative, &Mismatch::allowed_absolute,
                             &Mismatch::allowed_relative, &Mismatch::share}) {
      if (other.*field > this->*field) this->*field = other.*field;
    }
    non_finite |= other.non_finite;
    if (library == Library::unknown) library = other.library;
  }
};

inline void widen(std::optional<Mismatch>& worst, const std::optional<Mismatch>& other) {
  if (other) worst ? worst->widen(*other) : static_cast<void>(worst = other);
}

// Round tolerances that would each have covered every finite mismatch seen.
struct Tolerance {
  std::optional<double> atol;
  std::optional<double> rtol;
  bool non_finite = false;
};

}  // namespace deflake
