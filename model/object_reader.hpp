#pragma once

#include <nlohmann/json.hpp>

#include "model/runs/platform.hpp"
#include "model/runs/test.hpp"
#include "util/error.hpp"
#include "util/names.hpp"
#include "util/time.hpp"

namespace deflake {

// A request's body, which must be one JSON object.
Result<nlohmann::json> parse_object(std::string_view body);

// Reads the fields of an object and remembers the first mistake. Null is absent.
class ObjectReader {
 public:
  explicit ObjectReader(const nlohmann::json& object) : object_{object} {}

  // Any other field is a mistake.
  void allow_only(const std::vector<std::string_view>& known);

  const nlohmann::json* find(std::string_view name) const;
  std::string text(std::string_view name, std::size_t max_size);
  std::optional<std::int64_t> positive_integer(std::string_view name);
  // A number, or its digits as text.
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least, std::int64_t most);
  std::vector<std::string> texts(std::string_view name, std::size_t most, std::size_t max_size);
  template <class Enum>
  std::optional<Enum> word(std::string_view name) {
    const auto value = from_name<Enum>(text(name, 100));
    if (!value && find(name) != nullptr) reject(name, "one of " + join(names_of(Enum{}), ", "));
    return value;
  }
  // `use` reads the object with this name, or each object of the list. Its mistakes become ours.
  void object(std::string_view name, const std::function<void(ObjectReader&)>& use);
  void objects(std::string_view name, std::size_t most, const std::function<void(ObjectReader&)>& use);
  std::optional<TimePoint> time(std::string_view name);
  bool flag(std::string_view name);
  Platforms platforms(std::string_view name);
  // From "suite", "name" and "file".
  TestPattern test_pattern();

  // `expected` completes "NAME must be".
  void reject(std::string_view name, std::string_view expected);
  void refuse(std::string detail);
  const std::optional<Error>& error() const { return error_; }

 private:
  const nlohmann::json& object_;
  std::optional<Error> error_;
};

}  // namespace deflake
