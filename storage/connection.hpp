#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "model/digest.hpp"
#include "model/names.hpp"
#include "model/time.hpp"
#include "storage/json_columns.hpp"

namespace SQLite {
class Statement;
}

namespace deflake::storage {

// The database failed: a full disk, a damaged file. Whatever transaction was open has changed nothing.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Blob {
  std::string bytes;
};

using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string, Blob>;

template <class T>
constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
Value to_value(const T& value) {
  if constexpr (is_optional<T>) {
    return value ? to_value(*value) : Value{nullptr};
  } else if constexpr (std::is_enum_v<T>) {
    return std::string{name_of(value)};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_same_v<T, TimePoint>) {
    return static_cast<std::int64_t>(value.time_since_epoch().count());
  } else if constexpr (std::is_same_v<T, Digest>) {
    return Blob{value.bytes()};
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string{std::string_view{value}};
  } else if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Blob>) {
    return value;
  } else {
    return to_json_column(value);
  }
}

template <class... Args>
std::array<Value, sizeof...(Args)> values_of(const Args&... args) {
  return {to_value(args)...};
}

// "?1, ?2, …" up to `count`.
std::string placeholders(std::size_t count);

// A table's columns after `project`, with those of its key first.
struct Columns {
  std::string_view names;

  // SQL that inserts a row, or replaces the one with the same project and first `keys` columns.
  std::string upsert(std::string_view table, std::size_t keys) const;
};

// The rows of one query. Let it go before running the same SQL again.
class Rows {
 public:
  explicit Rows(SQLite::Statement& statement) : statement_{statement} {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  bool next();

  // Reads the following columns of the current row.
  template <class... Targets>
  void read(Targets&... targets) {
    (read_column(column_++, targets), ...);
  }

  // The first column of the next row, if there is one.
  template <class T>
  std::optional<T> scalar() {
    std::optional<T> value;
    if (next()) read(value);
    return value;
  }

  // The first column of every remaining row.
  template <class T>
  std::vector<T> column() {
    std::vector<T> values;
    while (next()) read(values.emplace_back());
    return values;
  }

 private:
  template <class T>
  void read_column(int column, T& target) const {
    if constexpr (is_optional<T>) {
      target.reset();
      if (!is_null(column)) read_column(column, target.emplace());
    } else if constexpr (std::is_enum_v<T>) {
      const auto value = from_name<T>(bytes(column));
      if (!value) throw StorageError{"the database holds an unknown word: " + bytes(column)};
      target = *value;
    } else if constexpr (std::is_integral_v<T>) {
      target = static_cast<T>(integer(column));
    } else if constexpr (std::is_same_v<T, double>) {
      target = real(column);
    } else if constexpr (std::is_same_v<T, TimePoint>) {
      target = TimePoint{Duration{integer(column)}};
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Blob>) {
      target = T{bytes(column)};
    } else {
      from_json_column(bytes(column), target);
    }
  }

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string bytes(int column) const;

  SQLite::Statement& statement_;
  int column_ = 0;
};

template <class T>
std::optional<T> first_of(std::vector<T> rows) {
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

// write_together is for short transactions. Those that wait in line share one commit, and so one sync of the disk.
enum class Access { read, write, write_together };

// One SQLite connection, for one thread at a time. Everything here throws StorageError.
class Connection {
 public:
  Connection(const std::string& path, Access access);
  ~Connection();

  // Parameters are ?1, ?2 and so on. Statements stay prepared, so `sql` must be one of a fixed few.
  Rows query(std::string_view sql, std::span<const Value> values = {});
  void execute(std::string_view sql, std::span<const Value> values = {});
  void run_script(const std::string& sql);
  bool in_transaction() const noexcept;  // A full disk may end one by itself.
  void roll_back() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deflake::storage
