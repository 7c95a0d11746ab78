#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.hpp"
#include "model/project.hpp"
#include "storage/connection.hpp"

namespace deflake::storage {

struct Caches;

// A database file, for any number of threads.
// Every write and checkpoint goes through one connection in one process: before SQLite 3.51.3, a checkpoint that
// races another connection's write can lose commits. Readers have read-only connections and never wait for it.
class Database {
 public:
  // Creates the file, or backs it up and migrates it. Refuses, untouched, one that is newer, foreign or in use by
  // another server.
  static Result<std::unique_ptr<Database>> open(const std::string& path);
  ~Database();

  struct Space {
    std::int64_t used = 0;
    std::int64_t free = 0;
  };
  // In bytes.
  Space space() const;

 private:
  friend class Transaction;
  class FileLock;
  struct Group;

  explicit Database(std::string path);
  Result<void> prepare();
  std::unique_ptr<Connection> take_reader();
  void return_reader(std::unique_ptr<Connection> reader);
  void finish_group() noexcept;

  std::string path_;
  std::unique_ptr<FileLock> lock_;
  std::unique_ptr<Caches> caches_;
  std::mutex writer_mutex_;
  std::unique_ptr<Connection> writer_;
  std::atomic<int> waiting_to_join_ = 0;
  std::shared_ptr<Group> group_;  // The transactions that are done but for their shared commit, if any.
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> readers_;  // Last, so that the writer closes after them and checkpoints.
};

// A consistent view of one project. A write transaction rolls back unless committed.
class Transaction {
 public:
  Transaction(Database& database, Access access);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // Saves `project`, and returns when everything is on disk. Nothing may use the transaction after that.
  void commit();

  // For filling caches. In a read transaction all that is visible is committed, so `work` runs at once.
  void after_commit(std::function<void()> work);

  // In `sql`, ?1 is the project and the arguments are ?2 onward.
  template <class... Args>
  Rows query(std::string_view sql, const Args&... args) {
    return connection().query(sql, values_of(project.id, args...));
  }

  template <class... Args>
  void execute(std::string_view sql, const Args&... args) {
    query(sql, args...).next();
  }

  Connection& connection() { return reader_ ? *reader_ : *database_.writer_; }
  Caches& caches() { return *database_.caches_; }

  // Set by open_project.
  Project project;

 private:
  void begin_writing();
  void stop_writing() noexcept;

  Database& database_;
  std::unique_lock<std::mutex> writing_;
  bool together_ = false;
  std::unique_ptr<Connection> reader_;
  std::vector<std::function<void()>> after_commit_;
};

}  // namespace deflake::storage
