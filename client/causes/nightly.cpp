#include "client/causes/nightly.hpp"

#include "client/causes/diagnosing.hpp"
#include "client/terminal.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "detectors/causes/proving.hpp"

namespace deflake::client {
namespace {

constexpr double most_sharing_the_time = 3;
// A test that would not fail, or whose search was cut short, gets another after that.
constexpr std::chrono::days patience_with_no_cause{7};

bool needs_diagnosis(const std::optional<Diagnosis>& newest, TimePoint now) {
  return !newest || (!detectors::can_prove(*newest) && now - newest->time > patience_with_no_cause);
}

}  // namespace

Knowledge* Nightly::knowledge_of(const Test& test) {
  if (!known_.contains(test.id))
    known_.emplace(test.id, fetch_knowledge(session_.connection(), test.id, session_.run.at("platform")));
  auto& knowledge = known_.at(test.id);
  return knowledge ? &*knowledge : nullptr;
}

bool Nightly::diagnose_new(Clock::time_point deadline,
                           const std::function<void(const Test&, const Diagnosis&)>& found) {
  auto automatic = *session_.list();
  std::erase_if(automatic.entries, [](const ClientList::Entry& entry) { return entry.listing.automatic.empty(); });
  std::ranges::reverse(automatic.entries);
  auto tests = automatic.tests({});
  std::erase_if(tests, [&](const Test& test) {
    const auto* const knowledge = Clock::now() < deadline ? knowledge_of(test) : nullptr;
    return knowledge == nullptr || !needs_diagnosis(knowledge->diagnosis, wall_clock());
  });
  auto left = static_cast<double>(tests.size());
  bool any = false;
  for (const auto& test : tests) {
    auto& knowledge = *knowledge_of(test);
    TestBench bench{command_, test, after(seconds_until(deadline) / std::min(left--, most_sharing_the_time))};
    bench.watch_for_leftovers();
    if (!bench.find({})) continue;  // It may well be another command's.
    say_note("diagnosing " + detectors::typed_name(test));
    auto diagnosis = diagnose_test(bench, {command_, fetch_clues(session_.connection(), test, knowledge),
                                           knowledge.failed_at, command_.is_only_its_runner()});
    if (stop_signal() != 0) break;
    diagnosis.platform = session_.run.at("platform");
    diagnosis.commit = session_.run.at("commit");
    const auto stored = upload_diagnosis(session_.connection(), test.id, diagnosis, session_.secrets());
    stored ? void(knowledge.diagnosis = *stored)
           : say_warning("the diagnosis was not stored: " + stored.error().detail);
    found(test, diagnosis);
    any = true;
  }
  return any;
}

bool Nightly::was_reproduced_here(const Test& test) {
  const auto* const knowledge = knowledge_of(test);
  return knowledge != nullptr && knowledge->diagnosis && detectors::can_prove(*knowledge->diagnosis) &&
         knowledge->diagnosis->commit == session_.run.at("commit");
}

std::optional<ProofAttempt> Nightly::retry_reproducer(const Test& test, Clock::time_point deadline) {
  const auto* const knowledge = knowledge_of(test);
  if (knowledge == nullptr || !knowledge->diagnosis || !detectors::can_prove(*knowledge->diagnosis))
    return std::nullopt;
  // Load and chance may differ from one machine to the next, so with no control their passes show no fix.
  if (knowledge->diagnosis->cause >= FlakeCause::load) return std::nullopt;
  return try_reproducer(command_, session_, test, *knowledge, deadline);
}

}  // namespace deflake::client
