#pragma once

#include <cstdint>
#include <string>

namespace deflake::storage {

// Small structured values are stored as JSON. json_columns.cpp has the types and their
// formats. These are apart from the API's JSON, so that either can grow without the other.
template <class T>
std::string to_json_column(const T& value);

template <class T>
void from_json_column(const std::string& text, T& value);

// What the JSON of an entry with this issue holds, so that a search need not parse the others.
std::string stored_issue(std::int64_t number);

}  // namespace deflake::storage
