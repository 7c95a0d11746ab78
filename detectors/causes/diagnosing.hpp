#pragma once

#include "detectors/causes/bench.hpp"
#include "model/causes/diagnosis.hpp"

namespace deflake::detectors {

// What is known of a test before any experiment.
struct Clues {
  std::vector<Conditions> failed_under;  // In CI, the newest first.
  std::vector<Worker> workers;           // Of such a run.
  std::set<SignatureId> signatures;      // Of its flakes.

  // Whether a failure with this headline is the one that is looked for. Any is, where none is known.
  bool is_its_flake(std::string_view message) const;
};

// Varies one thing at a time, and names a cause only once a control has confirmed it. A failure that is not the test's
// known flake is given only if that is never found. The words of the diagnosis are left to diagnosis_text.hpp.
Diagnosis diagnose(Bench& bench, const Test& test, const Abilities& abilities, const Clues& clues, std::uint32_t seed);

}  // namespace deflake::detectors
