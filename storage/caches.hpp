#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "model/quarantine/listing.hpp"
#include "model/runs/test_set.hpp"

namespace deflake::storage {

class TestDictionary;

// These hold only what never changes once committed, or has a version, and are filled only after the commit: a
// transaction that rolls back gives its ids out again. A cache that outgrows its bound starts afresh.
struct Caches {
  static constexpr std::size_t max_tests = 1'500'000;
  static constexpr std::size_t max_set_members = 4'000'000;

  // A database that restarts, fails over or is restored may have gone back in time, so it gets caches of a later
  // generation.
  std::int64_t generation = 0;
  std::int64_t tables = 0;  // Which copy of PostgreSQL's tables these are of, once that is known.

  // The mutex covers the map. A dictionary is used only by its project's writer.
  std::mutex dictionaries_mutex;
  std::map<ProjectId, std::shared_ptr<TestDictionary>> dictionaries;
  std::size_t tests = 0;

  std::mutex sets_mutex;
  std::map<std::pair<ProjectId, TestSetId>, std::shared_ptr<const TestSet>> sets;
  std::size_t set_members = 0;

  // Each project's list in the newest version that has been read.
  std::mutex lists_mutex;
  std::map<ProjectId, std::pair<std::int64_t, std::shared_ptr<const std::vector<Listing>>>> lists;
};

}  // namespace deflake::storage
