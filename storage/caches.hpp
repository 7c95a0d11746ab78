#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "model/flakes/flake_profile.hpp"
#include "model/quarantine/patterns.hpp"
#include "model/runs/test_set.hpp"
#include "storage/memo.hpp"
#include "util/digest.hpp"

namespace deflake::storage {

class TestDictionary;

// For any number of threads. One that outgrows its bound starts afresh.
template <class Key, class Value>
class Cache {
 public:
  explicit Cache(std::size_t bound) : bound_{bound} {}

  std::optional<Value> find(const Key& key) const {
    const std::scoped_lock lock{mutex_};
    const auto found = values_.find(key);
    return found == values_.end() ? std::nullopt : std::optional{found->second};
  }

  void keep(const Key& key, Value value, std::size_t size = 1) {
    const std::scoped_lock lock{mutex_};
    if (size_ > bound_) {
      values_.clear();
      size_ = 0;
    }
    if (values_.insert_or_assign(key, std::move(value)).second) size_ += size;
  }

  void move_to(Cache& other, std::size_t (*size_of)(const Value&)) {
    for (auto& [key, value] : std::exchange(values_, {})) other.keep(key, value, size_of(value));
  }

 private:
  std::size_t bound_;
  mutable std::mutex mutex_;
  std::map<Key, Value> values_;
  std::size_t size_ = 0;
};

using SetCache = Cache<std::pair<ProjectId, TestSetId>, std::shared_ptr<const TestSet>>;

template <class T>
using CacheByVersion = Cache<ProjectId, std::pair<std::int64_t, std::shared_ptr<const T>>>;

// These hold only what never changes once committed, or has a version, and are filled only after the commit: a
// transaction that rolls back gives its ids out again.
struct Caches {
  static constexpr std::size_t max_tests = 1'500'000;
  static constexpr std::size_t max_set_members = 4'000'000;
  static constexpr std::size_t max_projects = 1000;

  // A database that restarts, fails over or is restored may have gone back in time, so it gets caches of a later
  // generation.
  std::int64_t generation = 0;
  std::int64_t tables = 0;  // Which copy of PostgreSQL's tables these are of, once that is known.
  std::atomic<bool> checked_for_restore = false;

  std::mutex dictionaries_mutex;
  std::map<ProjectId, std::shared_ptr<TestDictionary>> dictionaries;
  std::size_t tests = 0;

  SetCache sets{max_set_members};
  CacheByVersion<std::vector<Listing>> lists{max_projects};
  CacheByVersion<Patterns> patterns{max_projects};
  Cache<Digest, FlakeProfile> flake_profiles{20'000};  // By all that one depends on.

  // A writer takes its project's out, and puts it back when it commits.
  std::mutex memos_mutex;
  std::map<ProjectId, Memo> memos;
};

}  // namespace deflake::storage
