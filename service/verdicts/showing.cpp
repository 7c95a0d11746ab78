#include "service/verdicts/showing.hpp"

#include "storage/runs/failures.hpp"

namespace deflake::service {

LeftOut FailureShower::choose(std::vector<JudgedFailure>& failures) {
  LeftOut left_out;
  std::erase_if(failures, [&](const JudgedFailure& judged) {
    const std::pair kind{judged.judgement.cause, judged.judgement.excused};
    return most_ && ++shown_[kind] > *most_ && ++left_out[kind] > 0;
  });
  for (auto& judged : failures) {
    if (judged.test.name.empty()) outlines_.push_back(&judged);
  }
  return left_out;
}

void FailureShower::finish(Transaction& db) const { storage::fill_in_failures(db, outlines_); }

}  // namespace deflake::service
