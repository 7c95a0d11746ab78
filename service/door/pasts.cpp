#include "service/door/pasts.hpp"

#include "detectors/verdicts/facts.hpp"
#include "service/flakes/known_failures.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/merges.hpp"

namespace deflake::service {

std::map<TestId, std::string> waivers_for(Transaction& db, const Run& run, const TestSet& tests) {
  std::map<TestId, std::string> waivers;
  for (const auto& waiver : storage::waivers_of(db, tests)) {
    const Change waived{.branch = evidence_in<std::string>(waiver, "branch").value_or(""),
                        .pr = evidence_in<std::int64_t>(waiver, "pr")};
    if (same_change(waived, run.change) && (!waived.branch.empty() || run.change.pr))
      waivers[waiver.test.id] = fmt::format("Waived by {}: {}", waiver.by.name, waiver.reason);
  }
  return waivers;
}

std::map<TestId, TestId> known_as(Transaction& db, const TestSet& tests, const FormerNames& renames) {
  auto known = storage::successors_of(db, tests);
  TestSet former;
  for (const auto test : tests) {
    if (renames.contains(test)) former.push_back(renames.at(test));
  }
  const auto since_merged = storage::successors_of(db, as_set(std::move(former)));
  for (const auto test : tests) {
    const auto was = renames.find(test);
    if (was != renames.end() && was->second == test) known[test] = test;
    if (was != renames.end())
      known.try_emplace(test, since_merged.contains(was->second) ? since_merged.at(was->second) : was->second);
    known.try_emplace(test, test);
  }
  return known;
}

Pasts::Pasts(Transaction& db, const Run& run, const TestSet& tests, const FormerNames& renames)
    : db_{db}, run_{run}, known_as_{known_as(db, tests, renames)}, waivers_{waivers_for(db, run, tests)} {}

bool Pasts::was_flaky(TestId test, SignatureId now) const {
  const auto id = known_as_.at(test);
  const auto entry = run_.change.mainline.empty() ? storage::quarantine_of_test(db_, id) : std::nullopt;
  auto flakes = known_flakes(db_, id, run_.change.mainline);
  // This may be that change again, under another number.
  for (const auto& change : flakes.empty() ? std::vector<Change>{} : storage::changes_that_brought(db_, id))
    std::erase_if(flakes, [&](const PastFailure& flake) { return same_change(flake.change, change); });
  return detectors::was_flaky_before(flakes, entry.value_or(Quarantine{}), now, run_, db_.project);
}

detectors::TestPast Pasts::excuses_of(const Test& test, SignatureId now) const {
  detectors::TestPast past{.was_flaky = was_flaky(test.id, now)};
  const auto own = storage::quarantine_of_test(db_, known_as_.at(test.id)).value_or(Quarantine{});
  for (const auto& listing :
       detectors::listings_for(test, own.listing, storage::current_patterns(db_)->of(test), run_.platform)) {
    if (listing.manual && !db_.project.settings.protects(test)) past.waiver = "A person has put it on the list";
  }
  if (waivers_.contains(test.id)) past.waiver = waivers_.at(test.id);
  return past;
}

detectors::TestPast Pasts::of(const Test& test, SignatureId now) {
  auto past = excuses_of(test, now);
  if (!run_.change.mainline.empty()) return past;
  if (!trunk_) {
    TestSet all;
    for (const auto& [asked, known] : known_as_)
      std::ranges::copy(storage::lineage_of(db_, known), std::back_inserter(all));
    trunk_ = storage::count_trunk_runs(db_, run_.platform, as_set(std::move(all)));
  }
  for (const auto id : storage::lineage_of(db_, known_as_.at(test.id))) {
    if (!trunk_->of_test.contains(id)) continue;
    past.trunk_runs += trunk_->of_test.at(id);
    past.trunk_failures +=
        std::ranges::count_if(storage::failures_since(db_, id, run_.platform, trunk_->since), [&](const auto& one) {
          return one.change.trunk && !one.failure.is_machines_fault() && one.failure.signatures.contains(now);
        });
  }
  return past;
}

}  // namespace deflake::service
