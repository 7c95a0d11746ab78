#include "model/verdicts/client_list.hpp"

namespace deflake {

std::vector<Test> ClientList::tests(const std::vector<std::int64_t>& fixes) const {
  std::set<TestId> done;
  for (const auto& entry : entries) {
    if (!entry.listing.is_fixed_by(fixes)) continue;
    for (const auto& test : entry.tests) done.insert(test.id);
  }
  std::vector<Test> all;
  for (const auto& entry : entries) {
    for (const auto& test : entry.tests) {
      if (done.insert(test.id).second) all.push_back(test);
    }
  }
  return all;
}

}  // namespace deflake
