#pragma once
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "model/ids.hpp"
#include "model/verdicts/proofs.hpp"
#include "storage/json_columns.hpp"
#include "storage/work.hpp"
#include "util/digest.hpp"
#include "util/names.hpp"
#include "util/time.hpp"

// How the model's types go into a statement, and come out of its rows.
namespace deflake::storage {

// The database failed or is out of reach. An open transaction has changed nothing, but one that was committing may
// have been stored whole.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Blob {
  std::string bytes;
};

enum class Type { integer, real, text, blob };

// A bare Type is a NULL of that type.
using Value = std::variant<std::int64_t, double, std::string, Blob, Type>;

template <class T>
constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
constexpr bool is_id = false;
template <class Kind>
inline constexpr bool is_id<Id<Kind>> = true;

template <class T>
constexpr Type column_type = std::is_integral_v<T> || is_id<T> || std::is_same_v<T, TimePoint> ? Type::integer
                             : std::is_same_v<T, double>                                       ? Type::real
                             : std::is_same_v<T, Blob> || std::is_same_v<T, Digest>            ? Type::blob
                                                                                               : Type::text;

template <class T>
Value to_value(const T& value) {
  if constexpr (is_optional<T>) {
    return value ? to_value(*value) : Value{column_type<typename T::value_type>};
  } else if constexpr (std::is_enum_v<T>) {
    return std::string{name_of(value)};
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, Ok>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (is_id<T>) {
    return value.value;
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

// An engine's side of Rows.
class Cursor {
 public:
  virtual ~Cursor() = default;

  virtual bool next() = 0;
  virtual void close() noexcept = 0;
  virtual bool is_null(int column) const = 0;
  virtual std::int64_t integer(int column) const = 0;
  virtual double real(int column) const = 0;
  virtual std::string_view bytes(int column) = 0;  // Lasts until the next call.
};

// The rows of one query. Let it go before running the same SQL again. PostgreSQL sends them all at once, so a query
// that may have very many needs a LIMIT, and one whose order matters needs an ORDER BY that leaves no ties.
class Rows {
 public:
  explicit Rows(Cursor& cursor) : cursor_{cursor} {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows() { cursor_.close(); }

  bool next() {
    column_ = 0;
    const bool found = cursor_.next();
    if (found) ++work_done.rows;
    return found;
  }

  // Reads the following columns of the current row.
  template <class... Targets>
  void read(Targets&... targets) {
    (read_column(column_++, targets), ...);
  }

  template <class... Targets>
  void read_tied(std::tuple<Targets&...> targets) {
    std::apply([&](auto&... each) { this->read(each...); }, targets);
  }

  // The first column of the next row, if there is one.
  template <class T>
  std::optional<T> scalar() {
    std::optional<T> value;
    if (next()) read(value);
    return value;
  }

  // Every remaining row. `fields` ties those of a T that the columns go to.
  template <class T, class Fields>
  std::vector<T> all(Fields fields) {
    std::vector<T> items;
    while (next()) read_tied(fields(items.emplace_back()));
    return items;
  }

  // The first column of every remaining row.
  template <class T>
  std::vector<T> column() {
    return all<T>([](T& value) { return std::tie(value); });
  }

 private:
  template <class T>
  void read_column(int column, T& target) {
    if constexpr (is_optional<T>) {
      target.reset();
      if (!cursor_.is_null(column)) read_column(column, target.emplace());
    } else if constexpr (std::is_enum_v<T>) {
      const auto word = cursor_.bytes(column);
      const auto value = from_name<T>(word);
      if (!value) throw StorageError{"the database holds an unknown word: " + std::string{word}};
      target = *value;
    } else if constexpr (std::is_integral_v<T> || is_id<T>) {
      target = static_cast<T>(cursor_.integer(column));
    } else if constexpr (std::is_same_v<T, Ok>) {
      target = Ok::as_recorded(cursor_.integer(column) != 0);
    } else if constexpr (std::is_same_v<T, double>) {
      target = cursor_.real(column);
    } else if constexpr (std::is_same_v<T, TimePoint>) {
      target = TimePoint{Duration{cursor_.integer(column)}};
    } else if constexpr (std::is_same_v<T, std::string>) {
      target = cursor_.bytes(column);
    } else if constexpr (std::is_same_v<T, Blob>) {
      target.bytes = cursor_.bytes(column);
    } else if constexpr (std::is_same_v<T, Digest>) {
      target = Digest::from_bytes(cursor_.bytes(column));
    } else {
      from_json_column(cursor_.bytes(column), target);
    }
  }

  Cursor& cursor_;
  int column_ = 0;
};

template <class T>
std::optional<T> first_of(std::vector<T> rows) {
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

}  // namespace deflake::storage
