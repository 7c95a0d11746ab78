#include "storage/sqlite/connection.hpp"

#include <sqlite3.h>

namespace deflake::storage {
namespace {

constexpr int busy_timeout_ms = 5000;

[[noreturn]] void throw_error_of(sqlite3* database) {
  const int code = sqlite3_extended_errcode(database);
  if (code == SQLITE_IOERR_SHMSIZE || code == SQLITE_IOERR_SHMOPEN) throw NoSharedMemory{sqlite3_errmsg(database)};
  throw StorageError{sqlite3_errmsg(database)};
}

class FileStatement final : public Cursor {
 public:
  FileStatement(sqlite3* database, std::string_view sql) : database_{database} {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v3(database, sql.data(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT, &made,
                             nullptr));
    statement_.reset(made);
  }

  // `lasting` says that the values outlive the statement's run, and so need no copy.
  void bind(std::span<const Value> values, bool lasting) {
    const auto keeping = lasting ? SQLITE_STATIC : SQLITE_TRANSIENT;  // NOLINT(performance-no-int-to-ptr)
    auto* const statement = statement_.get();
    int index = 0;
    for (const auto& value : values) {
      ++index;
      if (const auto* number = std::get_if<std::int64_t>(&value)) {
        check(sqlite3_bind_int64(statement, index, *number));
      } else if (const auto* text = std::get_if<std::string>(&value)) {
        check(sqlite3_bind_text64(statement, index, text->data(), text->size(), keeping, SQLITE_UTF8));
      } else if (const auto* blob = std::get_if<Blob>(&value)) {
        check(sqlite3_bind_blob64(statement, index, blob->bytes.data(), blob->bytes.size(), keeping));
      } else if (const auto* fraction = std::get_if<double>(&value)) {
        check(sqlite3_bind_double(statement, index, *fraction));
      } else {
        check(sqlite3_bind_null(statement, index));
      }
    }
  }

  bool next() override {
    const int status = sqlite3_step(statement_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) check(status);
    return status == SQLITE_ROW;
  }

  void close() noexcept override { sqlite3_reset(statement_.get()); }
  bool is_null(int column) const override { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }
  std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_.get(), column); }
  double real(int column) const override { return sqlite3_column_double(statement_.get(), column); }

  std::string_view bytes(int column) override {
    auto* const value = sqlite3_column_value(statement_.get(), column);
    const auto* const data = static_cast<const char*>(sqlite3_value_blob(value));
    return data == nullptr ? "" : std::string_view{data, static_cast<std::size_t>(sqlite3_value_bytes(value))};
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) throw_error_of(database_);
  }

  sqlite3* database_;
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

class FileConnection final : public Connection {
 public:
  FileConnection(const std::string& path, int flags, const char* vfs) {
    // Counting its memory would take one lock, for all threads, at each allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, vfs);
    database_.reset(opened);
    if (status != SQLITE_OK) throw StorageError{sqlite3_errstr(status)};
    sqlite3_busy_timeout(opened, busy_timeout_ms);
  }

  void settle() override {}

  void run_script(const std::string& sql) override {
    if (sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
      throw StorageError{sqlite3_errmsg(database_.get())};
  }

  bool in_transaction() const noexcept override { return sqlite3_get_autocommit(database_.get()) == 0; }
  void commit() override { execute("COMMIT"); }

  void roll_back() noexcept override {
    if (in_transaction()) sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

 private:
  FileStatement& prepared(std::string_view sql, std::span<const Value> values, bool lasting) {
    auto found = statements_.find(sql);
    if (found == statements_.end()) found = statements_.try_emplace(std::string{sql}, database_.get(), sql).first;
    found->second.bind(values, lasting);
    return found->second;
  }

  Cursor& open(std::string_view sql, std::span<const Value> values) override { return prepared(sql, values, false); }
  void send(std::string_view sql, std::span<const Value> values) override { Rows{prepared(sql, values, true)}.next(); }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  BySql<FileStatement> statements_;
};

}  // namespace

std::unique_ptr<Connection> connect_to_file(const std::string& path, FileAccess access, bool private_memory) {
  // SQLite keeps that memory private only for a connection that could write.
  const int flags = access == FileAccess::write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
                    : private_memory            ? SQLITE_OPEN_READWRITE
                                                : SQLITE_OPEN_READONLY;
  auto connection = std::make_unique<FileConnection>(path, flags, private_memory ? "unix-excl" : nullptr);
  if (private_memory && access == FileAccess::read) connection->run_script("PRAGMA query_only = ON");
  return connection;
}

}  // namespace deflake::storage
