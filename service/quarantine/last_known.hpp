#pragma once

#include <atomic>

#include "model/verdicts/client_list.hpp"
#include "storage/database.hpp"

namespace deflake::service {

// What a server needs to hand out disable lists while a shared database is unreachable. Any thread may use it.
class LastKnown {
 public:
  using Tokens = std::map<std::string, Token>;  // By digest.

  // `list` has the entries of all platforms.
  struct Snapshot {
    Project project;
    ClientList list;
    std::int64_t generation = 0;
  };

  // Notes the list of the project that a read transaction has open, unless a newer one is known. Entries that have
  // not changed are taken over, so what they match and are known for is brought up to date only `afresh`.
  void note_list(storage::Transaction& db, bool afresh = false);
  void forget(const std::function<bool(const Project&)>& is_gone);
  // `reading` must have been taken before the transaction began, so that a late one replaces none that is newer.
  std::int64_t begin_reading() { return ++readings_begun_; }
  void note_tokens(storage::Transaction& db, std::int64_t reading);
  // Notes and returns how many tests a job of the open project usually has.
  std::int64_t note_size(storage::Transaction& db, const Run& job);

  // Null where nothing is known.
  std::shared_ptr<const Snapshot> snapshot(const std::string& project) const;
  std::shared_ptr<const Tokens> tokens() const;
  std::int64_t usual_tests(const std::string& project, const Run& job) const;  // Or 0.

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Snapshot>> snapshots_;
  std::shared_ptr<const Tokens> tokens_;
  std::atomic<std::int64_t> readings_begun_ = 0;
  std::int64_t reading_kept_ = 0;  // The one that `tokens_` is from.
  std::map<Digest, std::int64_t> sizes_;
};

struct Service;

// These do nothing for a database that is not shared, and give up quietly on one that is unreachable.
void remember_list(const Service& service, const std::string& project, bool afresh = false);
void remember_tokens(const Service& service);

// Catches up with what other servers have changed. Throws storage::StorageError.
void remember_everything(const Service& service, bool afresh);

}  // namespace deflake::service
