#pragma once

#include "model/verdicts/verdict.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Turns failures in outline into whole ones, as many of each cause as a reader has asked for.
class FailureShower {
 public:
  explicit FailureShower(std::optional<std::int64_t> most_of_a_cause) : most_{most_of_a_cause} {}

  // Takes out those that there is no more room for. The rest must stay where they are until `finish`.
  LeftOut choose(std::vector<JudgedFailure>& failures);
  void finish(Transaction& db) const;

 private:
  std::optional<std::int64_t> most_;
  LeftOut shown_;
  std::vector<JudgedFailure*> outlines_;
};

}  // namespace deflake::service
