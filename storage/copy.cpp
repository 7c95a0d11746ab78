#include "storage/copy.hpp"

#include <filesystem>
#include <system_error>

#include "storage/address.hpp"
#include "storage/postgres/connection.hpp"
#include "storage/postgres/schema.hpp"
#include "storage/sqlite/backup.hpp"
#include "storage/sqlite/connection.hpp"
#include "storage/sqlite/lock_file.hpp"
#include "storage/sqlite/migrations.hpp"
#include "util/text.hpp"

namespace deflake::storage {
namespace {

namespace fs = std::filesystem;
using Stage = CopyProgress::Stage;

constexpr std::int64_t rows_at_once = 1000;

// Of a table's rows, whatever their order.
struct Checksum {
  void add(std::span<const Value> row) {
    Digest digest;
    for (const auto& value : row) {
      const auto* const text = std::get_if<std::string>(&value);
      const auto* const blob = std::get_if<Blob>(&value);
      const auto* const number = std::get_if<std::int64_t>(&value);
      digest = digest_of(digest, std::holds_alternative<Type>(value) ? "null" : "value");
      if (text != nullptr) digest = digest_of(digest, *text);
      if (blob != nullptr) digest = digest_of(digest, blob->bytes);
      if (number != nullptr) digest = digest_of(digest, std::to_string(*number));
    }
    ++rows;
    sum = {sum.high + digest.high, sum.low + digest.low};
  }

  friend bool operator==(const Checksum&, const Checksum&) = default;

  std::int64_t rows = 0;
  Digest sum;
};

struct Table {
  std::string name;
  std::vector<std::string> columns;
  std::vector<Type> types;
  Checksum checksum;

  std::string select() const { return fmt::format("SELECT {} FROM {}", join(columns, ", "), name); }
};

Type type_named(const std::string& name) {
  if (is_among(name, {"BIGINT", "SMALLINT"})) return Type::integer;
  if (is_among(name, {"TEXT", "BYTEA"})) return name == "TEXT" ? Type::text : Type::blob;
  throw std::logic_error{"the schema has a type that cannot be copied: " + name};
}

std::vector<Table> own_tables() {
  const auto blank = connect_to_file(":memory:", FileAccess::write);
  if (const auto made = migrate(*blank, embedded_migrations()); !made) throw StorageError{made.error().detail};
  std::vector<Table> tables;
  for (auto rows = blank->query("SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c "
                                "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.rowid, c.cid");
       rows.next();) {
    std::string table;
    std::string column;
    std::string type;
    rows.read(table, column, type);
    if (tables.empty() || tables.back().name != table) tables.push_back({table});
    tables.back().columns.push_back(column);
    tables.back().types.push_back(type_named(type));
  }
  return tables;
}

template <class T>
Value read_as(Rows& rows) {
  std::optional<T> value;
  rows.read(value);
  return to_value(value);
}

std::vector<Value> read_row(Rows& rows, const Table& table) {
  std::vector<Value> row;
  row.reserve(table.types.size());
  for (const auto type : table.types) {
    row.push_back(type == Type::integer ? read_as<std::int64_t>(rows)
                  : type == Type::text  ? read_as<std::string>(rows)
                                        : read_as<Blob>(rows));
  }
  return row;
}

class Copier {
 public:
  Copier(Connection& from, Connection& to, const std::function<void(const CopyProgress&)>& report)
      : from_{from}, to_{to}, report_{report} {}

  Result<Copied> run() {
    auto tables = own_tables();
    for (const auto& table : tables) {
      if (to_.query(table.select() + " LIMIT 1").next())
        return fail(Errc::conflict, "that database already has {}. Copy into an empty one", table.name);
      progress_.total += from_.number("SELECT count(*) FROM " + table.name);
    }
    for (auto& table : tables) copy(table);
    progress_ = {.stage = Stage::verifying, .total = progress_.total};
    for (const auto& table : tables) {
      if (read_back(table) != table.checksum)
        return fail(Errc::invalid, "the table {} did not come back as it was written", table.name);
    }
    to_.execute("SELECT setval('project_ids', max(id)) FROM projects");
    for (const auto& table : tables) to_.run_script("ANALYZE " + table.name);
    return Copied{to_.number("SELECT count(*) FROM projects"), progress_.total};
  }

 private:
  void count(const Table& table) {
    progress_.table = table.name;
    if (++progress_.rows % rows_at_once == 0 || progress_.rows == progress_.total) report_(progress_);
  }

  void copy(Table& table) {
    const auto insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", table.name, join(table.columns, ", "),
                                    placeholders(table.columns.size()));
    for (auto rows = from_.query(table.select()); rows.next(); count(table)) {
      const auto row = read_row(rows, table);
      table.checksum.add(row);
      to_.execute(insert, row);
    }
  }

  Checksum read_back(const Table& table) {
    to_.run_script(fmt::format("DECLARE all_{} CURSOR FOR {}", table.name, table.select()));
    const auto fetch = fmt::format("FETCH {} FROM all_{}", rows_at_once, table.name);
    Checksum checksum;
    for (std::int64_t before = -1; std::exchange(before, checksum.rows) < checksum.rows;) {
      for (auto rows = to_.query(fetch); rows.next(); count(table)) checksum.add(read_row(rows, table));
    }
    to_.run_script("CLOSE all_" + table.name);
    return checksum;
  }

  Connection& from_;
  Connection& to_;
  const std::function<void(const CopyProgress&)>& report_;
  CopyProgress progress_;
};

// A file of an older schema is migrated in a copy beside it, which loses its name at once.
Result<std::unique_ptr<Connection>> open_up_to_date(const std::string& file) {
  const auto migrations = embedded_migrations();
  auto db = connect_to_file(file, FileAccess::read);
  const auto version = schema_version(*db, std::ssize(migrations));
  if (!version) return fail(version.error());
  if (*version == 0) return fail(Errc::invalid, "the file is empty");
  if (*version == std::ssize(migrations)) return db;
  const auto copy = file + ".copying";
  if (const auto saved = back_up(file, copy); !saved) return fail(saved.error());
  db = connect_to_file(copy, FileAccess::write);
  db->run_script("PRAGMA journal_mode = OFF");
  fs::remove(copy);
  if (const auto migrated = migrate(*db, migrations); !migrated) return fail(migrated.error());
  return db;
}

Result<Copied> copy_checked(const std::string& file, const std::string& url,
                            const std::function<void(const CopyProgress&)>& progress) {
  if (!fs::is_regular_file(file)) return fail(Errc::not_found, "there is no such database file");
  // A server would go on acknowledging uploads that the copy lacks.
  const LockFile lock{fs::canonical(file)};
  const auto to = connect_to_postgres(url);
  const auto schema = PostgresSchema::find(*to);
  if (!schema) return fail(schema.error());
  const auto from = open_up_to_date(fs::canonical(file));
  if (!from) return fail(from.error());
  to->run_script(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = on; SET LOCAL statement_timeout = 0;"
      "SET LOCAL idle_in_transaction_session_timeout = 0");
  schema->lock_out_writers(*to);
  if (const auto migrated = PostgresSchema::migrate(*to, embedded_migrations()); !migrated)
    return fail(migrated.error());
  auto copied = Copier{**from, *to, progress}.run();
  if (copied) to->run_script("COMMIT");  // However long a standby takes to catch up.
  return copied;
}

}  // namespace

Result<Copied> copy_database(const std::string& file, const std::string& url,
                             const std::function<void(const CopyProgress&)>& progress) {
  if (is_postgres_url(file) || !is_postgres_url(url))
    return fail(Errc::malformed, "--from must be an SQLite file, and --to a URL that begins with postgresql://");
  const auto refuse = [&](std::string_view why) {
    return fail(Errc::invalid, "cannot copy {} to {}: {}", file, without_secrets(url), why);
  };
  try {
    const auto copied = copy_checked(file, url, progress);
    return copied ? copied : refuse(copied.error().detail);
  } catch (const StorageError& error) {
    return refuse(error.what());
  } catch (const fs::filesystem_error& error) {
    return refuse(error.code().message());
  }
}

}  // namespace deflake::storage
