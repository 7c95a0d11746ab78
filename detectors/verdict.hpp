#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/failure.hpp"
#include "model/quarantine.hpp"
#include "model/verdict.hpp"

namespace deflake::detectors {

// What is known about one failure.
struct Case {
  const Run& run;
  const Failure& failure;
  std::optional<Listing> listed_by_hand;
};

Judgement judge(const Case& facts);

// Whether nothing stands in the way of a green build.
bool is_ok(const std::vector<std::string>& problems, const std::vector<JudgedFailure>& failures);

}  // namespace deflake::detectors
