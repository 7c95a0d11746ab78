#pragma once

#include <string>

namespace deflake {

// The text of a JSON value, on one line. Bytes that are no UTF-8 are replaced, where the library would throw.
template <class Json>
std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The same with all but ASCII escaped, and on many lines where `indent` is given.
template <class Json>
std::string ascii_json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace deflake
