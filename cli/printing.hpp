#pragma once

#include "client/connection.hpp"
#include "client/terminal.hpp"
#include "wire/json.hpp"

namespace deflake::cli {

using client::Colour;
using client::say;
using client::say_error;
using client::say_note;
using client::say_table;
using client::say_warning;
using client::title_of;
using wire::Json;

// In ASCII, since it may come from anywhere.
inline void say_json(const Json& json) { fmt::print("{}\n", ascii_json_text(json, 2)); }

// As a person reads it. Null is `otherwise`.
inline std::string text_of(const Json& value, const std::string& otherwise = "") {
  return value.is_null() ? otherwise : value.is_string() ? value.get<std::string>() : value.dump();
}

inline void show_warnings(const Json& answer) {
  for (const auto& warning : answer.value("warnings", Json::array())) say_warning(text_of(warning));
}

// The server's answer, unless that is an error.
inline Result<Json> ask(client::Connection& connection, const client::Request& request) {
  return connection.ask(request).map([](const std::string& body) { return Json::parse(body); });
}

}  // namespace deflake::cli
