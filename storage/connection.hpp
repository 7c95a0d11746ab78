#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>

#include "storage/rows.hpp"

namespace deflake::storage {

struct Caches;

// "?1, ?2, …", `count` of them from `first` on.
std::string placeholders(std::size_t count, std::size_t first = 1);

// A table's columns after `project`, with those of its key first.
struct Columns {
  std::string_view names;

  // SQL that inserts a row, or replaces the one with the same project and first `keys` columns.
  std::string upsert(std::string_view table, std::size_t keys) const;
  // Its ON CONFLICT clause alone.
  std::string replacing(std::size_t keys) const;
};

struct SqlHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view sql) const { return digest_of(sql).low; }
};

// A connection's prepared statements, by their text.
template <class Statement>
using BySql = std::unordered_map<std::string, Statement, SqlHash, std::equal_to<>>;

// One connection to either engine, for one thread at a time. Everything here throws StorageError, after which its
// transaction can only be rolled back.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  // Parameters are ?1, ?2 and so on. Statements stay prepared, so `sql` must be one of a fixed few.
  Rows query(std::string_view sql, std::span<const Value> values = {}) {
    ++work_done.statements;
    return Rows{open(sql, values)};
  }
  std::int64_t number(std::string_view sql) { return query(sql).scalar<std::int64_t>().value_or(0); }

  // May return before the statement has run, in which case a later call throws for it.
  void execute(std::string_view sql, std::span<const Value> values = {}) {
    ++work_done.statements;
    send(sql, values);
  }
  // Waits until all that was executed has succeeded.
  virtual void settle() = 0;
  virtual void run_script(const std::string& sql) = 0;

  virtual bool in_transaction() const noexcept = 0;  // A full disk may end one by itself.
  virtual void commit() = 0;
  virtual void roll_back() noexcept = 0;

  // Of the data that this connection sees.
  std::shared_ptr<Caches> caches;

 private:
  virtual Cursor& open(std::string_view sql, std::span<const Value> values) = 0;
  virtual void send(std::string_view sql, std::span<const Value> values) = 0;
};

}  // namespace deflake::storage
