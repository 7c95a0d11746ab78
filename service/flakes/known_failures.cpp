#include "service/flakes/known_failures.hpp"

#include "detectors/runs/headline.hpp"
#include "detectors/runs/particulars.hpp"
#include "detectors/runs/signature.hpp"
#include "detectors/trunk/on_trunk.hpp"
#include "model/runs/redaction.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/samples.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;
using SamplesRead = std::map<std::pair<TestId, SignatureId>, std::map<RunId, Sample>>;

// Its signature may be of a text with a secret in it. Its wording is then that which the same failure has today.
void restore_from_samples(Transaction& db, Failure& failure, SamplesRead& samples) {
  if (!failure.particulars.empty()) return;
  const auto [kept, is_first] = samples.try_emplace({failure.test, failure.signature});
  if (is_first) kept->second = storage::samples_of(db, failure.test, failure.signature);
  const auto found = kept->second.find(failure.run);
  const bool has_sample = found != kept->second.end();
  auto sample = has_sample ? found->second : Sample{failure.message, ""};
  redact_known_shapes(sample.message);
  redact_known_shapes(sample.trace);
  const auto& [message, trace] = sample;
  const auto headline = has_sample ? detectors::headline_of(message, trace) : message;
  const auto wording = contains(headline, redacted) ? detectors::signature_of(headline).id : failure.signature;
  failure.particulars = {detectors::particulars_of(headline, wording, has_sample && trace.empty() ? message : trace)};
  failure.particulars.front().signature = failure.signature;
}

}  // namespace

void restore_particulars(Transaction& db, Failure& failure) {
  SamplesRead samples;
  restore_from_samples(db, failure, samples);
}

void restore_particulars(Transaction& db, std::vector<PastFailure>& past) {
  SamplesRead samples;
  for (auto& one : past) restore_from_samples(db, one.failure, samples);
}

std::vector<PastFailure> known_flakes(Transaction& db, TestId test, const std::string& mainline) {
  auto flakes = storage::recent_flakes(db, test, "", TimePoint{}, mainline);
  std::erase_if(flakes, [&](const PastFailure& flake) { return detectors::forgot_branch(flake, db.project); });
  restore_particulars(db, flakes);
  return flakes;
}

std::vector<Particulars> particulars_on_trunk(Transaction& db, Failure failure,
                                              const std::optional<TrunkStreak>& streak) {
  restore_particulars(db, failure);
  const auto has_values = [](const Particulars& one) { return !one.values.empty(); };
  const bool can_matter = streak && std::ranges::any_of(failure.particulars, has_values);
  auto earlier = can_matter ? storage::failures_of_streak(db, *streak, failure.run) : std::vector<PastFailure>{};
  restore_particulars(db, earlier);
  auto& known = failure.particulars;
  const auto own = known.size();
  for (const auto& past : earlier) detectors::add_known(known, past.failure.particulars);
  known.resize(own);  // Trunk no longer fails in the other ways.
  return std::move(known);
}

}  // namespace deflake::service
