#pragma once

#include "model/causes/diagnosis.hpp"
#include "model/flakes/past_failure.hpp"
#include "model/quarantine/quarantine.hpp"

namespace deflake {

struct TestDetails {
  Test test;
  std::optional<Listing> listing;   // Open or closed.
  std::vector<Listing> patterns;    // The open ones that match it.
  std::vector<PastFailure> flakes;  // The newest, first.
  std::optional<Sample> sample;     // Of the newest flake's signature.
  std::optional<Tolerance> tolerance;
  std::optional<HeldQuarantine> held;
  Owners owners;
  std::optional<Test> successor;
  std::vector<Test> predecessors;
  std::vector<Diagnosis> diagnoses;  // Both the newest first.
  std::vector<FixTrial> trials;
};

}  // namespace deflake
