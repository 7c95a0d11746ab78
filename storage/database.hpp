#pragma once

#include <fmt/ranges.h>

#include "model/projects/project.hpp"
#include "storage/caches.hpp"
#include "storage/engine.hpp"
#include "util/error.hpp"

namespace deflake::storage {

// A glance is a single statement that reads. write_together is for short transactions: those that wait in line share
// one commit, and so one sync of the disk.
enum class Access { glance, read, write, write_together };

// A database of either engine, for any number of threads.
class Database {
 public:
  // `address` is an SQLite file, or the URL of a PostgreSQL database. Creates or migrates the schema. Refuses,
  // untouched, a database that is newer or another program's.
  static Result<std::unique_ptr<Database>> open(const std::string& address, const EngineOptions& options = {});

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

struct CommitGroup;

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

  // Runs long `work` that only reads. Other projects may be written meanwhile, and this one stays as it is. What was
  // written before may be committed for that.
  void read_aside(const std::function<void()>& work);

  // For filling caches. Where all that is visible is committed, `work` runs at once.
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
    execute_with(sql, values_of(project.id, args...));
  }

  template <class... Args>
  void execute_tied(std::string_view sql, const std::tuple<Args...>& args) {
    std::apply([&](const auto&... each) { this->execute(sql, each...); }, args);
  }
  // Takes all of its arguments, the project too.
  void execute_with(std::string_view sql, std::span<const Value> values);

  // Inserts `row_of(item)`, after the project, for each item, many to a statement. `into` is a table with its columns.
  template <class Items, class RowOf>
  void insert_all(std::string_view into, const Items& items, RowOf row_of, std::string_view on_conflict = "") {
    std::vector<Value> values;
    auto left = std::size(items);
    for (auto item = std::begin(items); left > 0; values.clear()) {
      const std::size_t rows = left >= 32 ? 32 : left >= 4 ? 4 : 1;
      for (const auto end = left - rows; left > end; --left, ++item) {
        values.emplace_back(project.id.value);
        std::ranges::move(row_of(*item), std::back_inserter(values));
      }
      insert_rows(into, rows, values, on_conflict);
    }
  }

  // Calls `use` for each row of a query that ends in "IN", for all of `keys`, a batch at a time.
  template <class Key, class Use, class... Args>
  void query_in(std::string_view sql, const std::vector<Key>& keys, Use use, const Args&... args) {
    in_batches(sql, keys, values_of(project.id, args...), [&](const std::string& whole, std::span<const Value> values) {
      for (auto rows = connection().query(whole, values); rows.next();) use(rows);
    });
  }
  template <class Key, class... Args>
  void execute_in(std::string_view sql, const std::vector<Key>& keys, const Args&... args) {
    in_batches(sql, keys, values_of(project.id, args...), std::bind_front(&Transaction::execute_with, this));
  }

  // The same for a query that ends in a column of tests and gives that first, of a table that has rows for few of them.
  // `use` gets the test, and the rest of its row.
  template <class Use, class... Args>
  void query_among(std::string_view sql, const TestSet& tests, Use use, const Args&... args) {
    const auto sift = [&](Rows& rows) {
      TestId test;
      rows.read(test);
      if (has_test(tests, test)) use(test, rows);
    };
    if (tests.size() <= largest_batch) return query_in(std::string{sql} + " IN", tests, sift, args...);
    const auto ranged = fmt::format("{} BETWEEN ?{} AND ?{}", sql, sizeof...(args) + 2, sizeof...(args) + 3);
    for (auto rows = query(ranged, args..., tests.front(), tests.back()); rows.next();) sift(rows);
  }

  // What `load` reads from one table, given `key`, unless that is remembered. Long answers are not.
  template <class Load, class... Key>
  std::invoke_result_t<Load> recall(std::string_view table, Load load, const Key&... key) {
    static constexpr char question = 0;  // Its address stands for `load`.
    auto text = fmt::format("{}\n{}", static_cast<const void*>(&question), fmt::join(std::tie(key...), "\n"));
    if (const auto* known = memo_.find(table, text)) return std::any_cast<std::invoke_result_t<Load>>(*known);
    auto answer = load();
    if constexpr (requires { answer.size(); }) {
      if (answer.size() > longest_remembered) return answer;
    }
    memo_.keep(table, std::move(text), answer);
    return answer;
  }
  // For a write that changes what is remembered of another table.
  void forget(std::string_view table) { memo_.forget(table); }

  Connection& connection() const;
  Caches& caches() const { return *connection().caches; }
  Engine& engine() const { return engine_; }
  bool is_reading() const { return reader_ != nullptr; }

  // Opens a project: one that shares this commit, or else the one that `load` gives.
  bool open(const std::string& name, const std::function<std::optional<Project>()>& load);

  Project project;
  std::shared_ptr<SetCache> uncommitted_sets;

 private:
  static constexpr std::size_t largest_batch = 128;
  static constexpr std::size_t longest_remembered = 32;

  template <class Key, class Run>
  void in_batches(std::string_view sql, const std::vector<Key>& keys, std::span<const Value> fixed, Run run) {
    if (keys.empty()) return;
    const std::size_t batch = keys.size() == 1 ? 1 : keys.size() <= 4 ? 4 : keys.size() <= 16 ? 16 : largest_batch;
    const auto whole = std::string{sql} + " (" + placeholders(batch, fixed.size() + 1) + ")";
    for (std::size_t first = 0; first < keys.size(); first += batch) {
      std::vector<Value> values{fixed.begin(), fixed.end()};
      values.reserve(fixed.size() + batch);
      for (auto at = first; at < first + batch; ++at) values.push_back(to_value(keys[std::min(at, keys.size() - 1)]));
      run(whole, values);
    }
  }

  void insert_rows(std::string_view into, std::size_t rows, std::span<const Value> values,
                   std::string_view on_conflict);
  void begin_writing(bool returns);
  std::shared_ptr<CommitGroup> join_group();
  void stop_writing(bool keeps_project) noexcept;

  Engine& engine_;
  std::string project_name_;
  bool together_ = false;
  std::unique_ptr<Connection> reader_;
  std::shared_ptr<Database::WriterQueue> queue_;
  std::optional<std::chrono::steady_clock::time_point> writing_since_;
  bool has_written_ = false;
  Memo memo_;
  std::vector<std::function<void()>> after_commit_;
};

}  // namespace deflake::storage
