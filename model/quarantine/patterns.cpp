#include "model/quarantine/patterns.hpp"

#include "model/pytorch/naming.hpp"

namespace deflake {

Patterns::Patterns(std::vector<Listing> listings) : listings_{std::move(listings)} {
  for (std::size_t index = 0; index < listings_.size(); ++index) {
    if (listings_[index].match == Match::pattern) globs_.push_back(index);
    if (listings_[index].match == Match::pytorch) by_name_.emplace(listings_[index].test.name, index);
  }
}

std::vector<std::size_t> Patterns::matching(std::string_view suite, std::string_view name,
                                            std::string_view file) const {
  std::vector<std::size_t> found;
  const auto consider = [&](std::size_t index) {
    if (listings_[index].matches(suite, name, file)) found.push_back(index);
  };
  const auto consider_named = [&](std::string_view listed) {
    for (auto [entry, end] = by_name_.equal_range(listed); entry != end; ++entry) consider(entry->second);
  };
  std::ranges::for_each(globs_, consider);
  if (by_name_.empty()) return found;
  consider_named(name);
  if (const auto generic = generic_name(name); generic != name) consider_named(generic);
  std::ranges::sort(found);
  return found;
}

std::vector<Listing> Patterns::of(const Test& test) const {
  std::vector<Listing> found;
  for (const auto index : matching(test.suite, test.name, test.file)) found.push_back(listings_[index]);
  return found;
}

}  // namespace deflake
