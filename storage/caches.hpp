#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/digest.hpp"
#include "model/quarantine.hpp"
#include "model/test.hpp"

namespace deflake::storage {

struct KnownTest {
  TestId id = 0;
  bool has_file = false;
  bool has_selector = false;
  bool vouched = false;
};

using TestDictionary = boost::unordered_flat_map<Digest, KnownTest, DigestHash>;

// These hold only what never changes once committed, and are filled only after the commit: a transaction that rolls
// back gives its ids out again. A cache that outgrows its bound starts afresh.
struct Caches {
  static constexpr std::size_t max_tests = 2'000'000;
  static constexpr std::size_t max_set_members = 4'000'000;

  // Only write transactions use the dictionaries, so they need no lock of their own.
  std::map<ProjectId, TestDictionary> dictionaries;
  std::size_t tests = 0;

  std::mutex sets_mutex;
  std::map<std::pair<ProjectId, TestSetId>, std::shared_ptr<const TestSet>> sets;
  std::size_t set_members = 0;

  // Each project's list in the newest version that has been read.
  std::mutex lists_mutex;
  std::map<ProjectId, std::pair<std::int64_t, std::shared_ptr<const std::vector<Listing>>>> lists;
};

}  // namespace deflake::storage
