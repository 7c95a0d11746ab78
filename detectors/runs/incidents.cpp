#include "detectors/runs/incidents.hpp"

#include "detectors/statistics.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t runs_to_know_a_job = 3;

std::int64_t count_tests(const MassFailure& group, std::span<const Failure> failures) {
  std::set<TestId> tests;
  for (const auto index : group.members) tests.insert(failures[index].test);
  for (const auto& failure : group.of_other_shards) tests.insert(failure.test);
  return std::ssize(tests);
}

// Not the very worst run, or one incident would hide the next.
bool is_far_more(std::int64_t tests, std::span<const EarlierRun> earlier, const Settings& settings) {
  if (earlier.size() < runs_to_know_a_job) return false;
  const auto usual = quantile(earlier, &EarlierRun::failed_tests, 0.9);
  return static_cast<double>(tests) >= settings.incident_factor * static_cast<double>(usual);
}

}  // namespace

bool may_need_other_shards(std::span<const Failure> failures, const Settings& settings) {
  std::map<SignatureId, std::pair<TestId, std::int64_t>> tests;  // The last one, and how many.
  for (const auto& failure : failures) {
    auto& [last, count] = tests[failure.signature];
    if (std::exchange(last, failure.test) != failure.test) ++count;
  }
  return std::ranges::any_of(tests, [&](const auto& entry) { return entry.second.second < settings.incident_tests; });
}

std::vector<MassFailure> find_mass_failures(std::span<const Failure> failures, std::span<const EarlierRun> earlier,
                                            const Settings& settings, std::span<const Failure> of_other_shards) {
  std::map<SignatureId, MassFailure> by_signature;
  for (std::size_t index = 0; index < failures.size(); ++index) {
    by_signature[failures[index].signature].members.push_back(index);
  }
  std::map<SignatureId, std::vector<Failure>> elsewhere;
  for (const auto& failure : of_other_shards) elsewhere[failure.signature].push_back(failure);
  for (auto& [signature, group] : by_signature) {
    if (count_tests(group, failures) < settings.incident_tests) group.of_other_shards = std::move(elsewhere[signature]);
  }
  std::vector<MassFailure> groups;
  groups.reserve(by_signature.size());
  for (auto& [signature, group] : by_signature) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater{}, [](const MassFailure& group) { return group.members.size(); });

  std::vector<MassFailure> found;
  MassFailure rest;
  for (auto& group : groups) {
    if (count_tests(group, failures) >= settings.incident_tests) {
      found.push_back(std::move(group));
    } else {
      rest.members.insert(rest.members.end(), group.members.begin(), group.members.end());
    }
  }
  const auto others = count_tests(rest, failures);
  if (others < settings.incident_tests ||
      !(found.empty() ? is_far_more(others, earlier, settings)
                      : earlier.empty() || is_far_more(others, earlier, settings))) {
    return found;
  }
  // One bad machine is one incident, however many ways it fails.
  if (found.empty()) found.emplace_back();
  found.front().members.insert(found.front().members.end(), rest.members.begin(), rest.members.end());
  return found;
}

}  // namespace deflake::detectors
