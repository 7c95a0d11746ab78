#pragma once

#include <optional>
#include <string_view>

#include <simdjson.h>

#include "model/limits.hpp"
#include "util/error.hpp"

namespace deflake::reports {

using Json = simdjson::dom::element;

// Parses one JSON value after another. A value lives until the next is parsed.
class JsonParser {
 public:
  explicit JsonParser(const Limits& limits) : nesting_{limits.nesting} {}

  // Accepts what programs write though JSON forbids it: half a surrogate pair, a raw control character, NaN as null.
  std::optional<Json> parse(std::string_view text);

  // Why `text` did not parse, with the line, counting from `first_line`.
  Error explain(std::string_view text, std::size_t first_line = 1) const;

 private:
  std::size_t nesting_;
  simdjson::dom::parser parser_;
  simdjson::error_code error_ = simdjson::SUCCESS;
};

// By value, so that they can be looped over. The JSON must be of that kind.
inline simdjson::dom::object fields_of(Json object) { return object.get_object().value(); }
inline simdjson::dom::array elements_of(Json array) { return array.get_array().value(); }

// Empty unless the member is a string.
std::string_view string_member(Json object, std::string_view key);

// A string, number or boolean as text.
std::optional<std::string> scalar_text(Json value);

}  // namespace deflake::reports
