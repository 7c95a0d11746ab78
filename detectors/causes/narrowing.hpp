#pragma once

#include "detectors/causes/lab.hpp"

namespace deflake::detectors {

// Tests after which another has an outcome that it lacks, or has less often, when alone.
struct Neighbours {
  Conditions conditions;
  bool is_smallest = true;  // Otherwise the search was cut short, or lost its way.
};

// `seen` has shown the outcome once. This finds the fewest of its tests that bring it about, in trials that grow with
// the logarithm of their number. Nullopt unless a control confirms that they make the difference.
std::optional<Neighbours> narrow_down(Lab& lab, const Conditions& seen, Outcome wanted);

Conditions without_neighbours(Conditions conditions);

}  // namespace deflake::detectors
