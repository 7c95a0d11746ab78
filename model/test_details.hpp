#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/failure.hpp"
#include "model/quarantine.hpp"
#include "model/test.hpp"

namespace deflake {

// The whole text of one failure.
struct Sample {
  std::string message;
  std::string trace;
};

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
};

}  // namespace deflake
