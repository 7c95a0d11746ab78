#pragma once

#include <optional>

namespace deflake {

// How far a computed number was from the expected one, as far as a failure's message says.
struct Mismatch {
  std::optional<double> absolute;  // These two are finite.
  std::optional<double> relative;
  std::optional<double> allowed_absolute;
  std::optional<double> allowed_relative;
  bool non_finite = false;  // A NaN or an infinity was compared.

  // Keeps the greater of each.
  void widen(const Mismatch& other) {
    for (const auto field :
         {&Mismatch::absolute, &Mismatch::relative, &Mismatch::allowed_absolute, &Mismatch::allowed_relative}) {
      if (other.*field > this->*field) this->*field = other.*field;
    }
    non_finite |= other.non_finite;
  }
};

inline void widen(std::optional<Mismatch>& worst, const std::optional<Mismatch>& other) {
  if (other) worst ? worst->widen(*other) : static_cast<void>(worst = other);
}

// The smallest round tolerances that would each have covered every finite mismatch seen.
struct Tolerance {
  std::optional<double> atol;
  std::optional<double> rtol;
  bool non_finite = false;
};

}  // namespace deflake
