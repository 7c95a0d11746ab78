#include "service/judging.hpp"

#include "detectors/verdict.hpp"
#include "storage/quarantines.hpp"
#include "storage/tests.hpp"

namespace deflake::service {

std::vector<JudgedFailure> judge_failures(storage::Transaction& db, const Run& run, std::vector<Failure> failures) {
  std::vector<JudgedFailure> judged;
  for (auto& failure : failures) {
    auto test = storage::find_test(db, failure.test).value();
    detectors::Case facts{run, failure};
    const auto quarantine = storage::quarantine_of_test(db, test.id).value_or(Quarantine{});
    const auto& manual = quarantine.listing.manual;
    if (manual && manual->covers(run.platform)) facts.listed_by_hand = quarantine.listing;
    auto judgement = detectors::judge(facts);
    judged.push_back({std::move(test), std::move(failure), std::move(judgement)});
  }
  return judged;
}

}  // namespace deflake::service
