#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "model/error.hpp"
#include "model/quarantine.hpp"

namespace deflake::wire {

// A request's body, which must be one JSON object.
Result<nlohmann::json> parse_object(std::string_view body);

// Reads the fields of an object and remembers the first mistake. Null is absent; an unknown field is a mistake.
class ObjectReader {
 public:
  ObjectReader(const nlohmann::json& object, std::span<const std::string_view> known);

  const nlohmann::json* find(std::string_view name) const;
  std::string text(std::string_view name, std::size_t max_size);
  std::optional<std::int64_t> positive_integer(std::string_view name);
  std::optional<TimePoint> time(std::string_view name);
  Platforms platforms(std::string_view name);

  // `expected` completes "NAME must be".
  void reject(std::string_view name, std::string_view expected);
  const std::optional<Error>& error() const { return error_; }

 private:
  const nlohmann::json& object_;
  std::optional<Error> error_;
};

}  // namespace deflake::wire
