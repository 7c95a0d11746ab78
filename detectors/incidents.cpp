#include "detectors/incidents.hpp"

#include <map>
#include <set>

namespace deflake::detectors {

std::vector<MassFailure> find_mass_failures(std::span<const Failure> failures, const Settings& settings) {
  std::map<SignatureId, MassFailure> by_signature;
  for (std::size_t index = 0; index < failures.size(); ++index) {
    by_signature[failures[index].signature].members.push_back(index);
  }
  std::vector<MassFailure> found;
  for (auto& [signature, group] : by_signature) {
    std::set<TestId> tests;
    for (const auto index : group.members) tests.insert(failures[index].test);
    if (std::ssize(tests) >= settings.incident_tests) found.push_back(std::move(group));
  }
  return found;
}

}  // namespace deflake::detectors
