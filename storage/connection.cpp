#include "storage/connection.hpp"

#include <map>

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include "model/text.hpp"

namespace deflake::storage {
namespace {

constexpr int busy_timeout_ms = 5000;

template <class Work>
decltype(auto) translating_errors(Work work) {
  try {
    return work();
  } catch (const SQLite::Exception& error) {
    throw StorageError{error.what()};
  }
}

void bind_value(SQLite::Statement& statement, int index, const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return statement.bind(index, *integer);
  if (const auto* real = std::get_if<double>(&value)) return statement.bind(index, *real);
  if (const auto* text = std::get_if<std::string>(&value)) return statement.bind(index, *text);
  if (const auto* blob = std::get_if<Blob>(&value)) {
    return statement.bind(index, blob->bytes.data(), static_cast<int>(blob->bytes.size()));
  }
  statement.bind(index);
}

}  // namespace

std::string Columns::upsert(std::string_view table, std::size_t keys) const {
  const auto all = split(names, ",");
  std::vector<std::string> changes;
  for (auto index = keys; index < all.size(); ++index)
    changes.push_back(fmt::format("{} = ?{}", all[index], index + 2));
  return fmt::format("INSERT INTO {} (project, {}) VALUES ({}) ON CONFLICT (project, {}) DO UPDATE SET {}", table,
                     names, placeholders(all.size() + 1), join(std::span{all}.first(keys), ", "), join(changes, ", "));
}

std::string placeholders(std::size_t count) {
  std::string list = "?1";
  for (std::size_t index = 2; index <= count; ++index) list += ", ?" + std::to_string(index);
  return list;
}

Rows::~Rows() { statement_.tryReset(); }

bool Rows::next() {
  column_ = 0;
  return translating_errors([&] { return statement_.executeStep(); });
}

bool Rows::is_null(int column) const { return statement_.isColumnNull(column); }
std::int64_t Rows::integer(int column) const { return statement_.getColumn(column).getInt64(); }
double Rows::real(int column) const { return statement_.getColumn(column).getDouble(); }
std::string Rows::bytes(int column) const { return statement_.getColumn(column).getString(); }

struct Connection::State {
  State(const std::string& path, int flags) : database{path, flags | SQLite::OPEN_NOMUTEX, busy_timeout_ms} {}

  SQLite::Database database;
  std::map<std::string, SQLite::Statement, std::less<>> statements;
};

Connection::Connection(const std::string& path, Access access) {
  const int flags = access == Access::read ? SQLite::OPEN_READONLY : SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE;
  state_ = translating_errors([&] { return std::make_unique<State>(path, flags); });
}

Connection::~Connection() = default;

Rows Connection::query(std::string_view sql, std::span<const Value> values) {
  return Rows{translating_errors([&]() -> SQLite::Statement& {
    auto found = state_->statements.find(sql);
    if (found == state_->statements.end()) {
      found = state_->statements.try_emplace(std::string{sql}, state_->database, std::string{sql}).first;
    }
    int index = 0;
    for (const auto& value : values) bind_value(found->second, ++index, value);
    return found->second;
  })};
}

void Connection::execute(std::string_view sql, std::span<const Value> values) { query(sql, values).next(); }

void Connection::run_script(const std::string& sql) {
  translating_errors([&] { state_->database.exec(sql); });
}

bool Connection::in_transaction() const noexcept { return sqlite3_get_autocommit(state_->database.getHandle()) == 0; }

void Connection::roll_back() noexcept {
  if (in_transaction()) state_->database.tryExec("ROLLBACK");
}

}  // namespace deflake::storage
