#pragma once

#include "model/projects/project.hpp"
#include "storage/caches.hpp"
#include "storage/engine.hpp"
#include "util/error.hpp"

namespace deflake::storage {

// write_together is for short transactions. Those that wait in line share one commit, and so one sync of the disk.
enum class Access { read, write, write_together };

// A database of either engine, for any number of threads.
class Database {
 public:
  // `address` is an SQLite file, or the URL of a PostgreSQL database to keep so many connections to. Creates or
  // migrates the schema. Refuses, untouched, a database that is newer or another program's.
  static Result<std::unique_ptr<Database>> open(const std::string& address, std::size_t connections = 20);

  explicit Database(std::unique_ptr<Engine> engine) : engine_{std::move(engine)} {}

  Engine& engine() const { return *engine_; }

 private:
  friend class Transaction;
  struct WriterQueue;

  std::shared_ptr<WriterQueue> queue_for(const std::string& project);

  std::unique_ptr<Engine> engine_;
  std::mutex queues_mutex_;
  std::map<std::string, std::weak_ptr<WriterQueue>> queues_;
};

// A consistent view of one project. A write transaction rolls back unless committed.
class Transaction {
 public:
  // A write transaction must name the project that it will open, if any.
  Transaction(Database& database, Access access, std::string project_name = "");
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
  bool exists(std::string_view sql, const Args&... args) {
    return query(sql, args...).next();
  }
  template <class T, class... Args>
  std::optional<T> scalar(std::string_view sql, const Args&... args) {
    return query(sql, args...).template scalar<T>();
  }
  template <class T, class... Args>
  std::vector<T> column(std::string_view sql, const Args&... args) {
    return query(sql, args...).template column<T>();
  }
  template <class T, class Fields, class... Args>
  std::vector<T> all(Fields fields, std::string_view sql, const Args&... args) {
    return query(sql, args...).template all<T>(fields);
  }
  template <class... Args>
  void execute(std::string_view sql, const Args&... args) {
    connection().execute(sql, values_of(project.id, args...));
  }

  template <class... Args>
  void execute_tied(std::string_view sql, const std::tuple<Args...>& args) {
    std::apply([&](const auto&... each) { this->execute(sql, each...); }, args);
  }

  // Calls `use` for each row of a query that ends in "IN", for all of `keys`, a batch at a time.
  template <class Key, class Use, class... Args>
  void query_in(std::string_view sql, const std::vector<Key>& keys, Use use, const Args&... args) {
    if (keys.empty()) return;
    const std::size_t batch = keys.size() <= 4 ? 4 : keys.size() <= 16 ? 16 : 128;
    const auto fixed = values_of(project.id, args...);
    const auto whole = std::string{sql} + " (" + placeholders(batch, fixed.size() + 1) + ")";
    for (std::size_t first = 0; first < keys.size(); first += batch) {
      std::vector<Value> values{fixed.begin(), fixed.end()};
      values.reserve(fixed.size() + batch);
      for (auto at = first; at < first + batch; ++at) values.push_back(to_value(keys[std::min(at, keys.size() - 1)]));
      for (auto rows = connection().query(whole, values); rows.next();) use(rows);
    }
  }

  Connection& connection() const;
  Caches& caches() const { return *connection().caches; }
  Engine& engine() const { return engine_; }
  bool may_open(const std::string& name) const { return reader_ || name == project_name_; }

  // Set by open_project.
  Project project;
  std::optional<bool> has_merges;  // Asked once, since most projects have none and every failure would ask.

 private:
  void begin_writing();
  void stop_writing() noexcept;

  Engine& engine_;
  std::string project_name_;
  bool together_ = false;
  std::unique_ptr<Connection> reader_;
  std::shared_ptr<Database::WriterQueue> queue_;
  std::unique_lock<std::mutex> writing_;
  std::vector<std::function<void()>> after_commit_;
};

}  // namespace deflake::storage
