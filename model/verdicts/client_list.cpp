#include "model/verdicts/client_list.hpp"

#include "model/runs/folder.hpp"

namespace deflake {

bool ClientList::Entry::is_for(const Test& test) const {
  const auto is_it = [&](const Test& known) {
    return known.suite == test.suite && known.name == test.name && may_be_same_folder(known.folder, test.folder);
  };
  if (listing.match != Match::exact)
    return listing.matches(test) && may_be_same_folder(listing.test.folder, test.folder);
  return is_it(listing.test) || std::ranges::any_of(former_names, is_it);
}

void ClientList::narrow_to(const std::string& its_folder) {
  folder = its_folder;
  const auto is_elsewhere = [&](const Test& test) { return !may_be_within(test.folder, folder); };
  std::erase_if(entries, [&](const Entry& entry) {
    return std::ranges::any_of(entry.tests, is_elsewhere) && entry.listing.match == Match::exact &&
           std::ranges::all_of(entry.former_names, is_elsewhere);
  });
  for (auto& entry : entries) std::erase_if(entry.tests, is_elsewhere);
}

std::vector<Test> ClientList::tests(const std::vector<std::int64_t>& fixes) const {
  std::set<TestId> done;
  for (const auto& entry : entries) {
    if (!entry.listing.is_fixed_by(fixes)) continue;
    for (const auto& test : entry.tests) done.insert(test.id);
  }
  std::vector<Test> all;
  for (const auto& entry : entries) {
    for (const auto& test : entry.tests) {
      if (may_be_same_folder(test.folder, folder) && done.insert(test.id).second) all.push_back(test);
    }
  }
  return all;
}

std::vector<Test> ClientList::tests_to_skip(const std::vector<std::int64_t>& fixes) const {
  auto all = tests(fixes);
  for (const auto& entry : entries) {
    if (entry.listing.is_fixed_by(fixes)) continue;
    std::ranges::copy_if(entry.former_names, std::back_inserter(all),
                         [&](const Test& test) { return may_be_same_folder(test.folder, folder); });
  }
  return all;
}

}  // namespace deflake
