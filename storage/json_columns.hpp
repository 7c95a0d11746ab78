#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace deflake::storage {

// Small structured values are stored as JSON. json_columns.cpp has the types and their
// formats. These are apart from the API's JSON, so that either can grow without the other.
template <class T>
std::string to_json_column(const T& value);

template <class T>
void from_json_column(std::string_view text, T& value);

// Lets `change` at each string in stored JSON, but for the names of tests, platforms and kinds. Both return whether
// they changed anything.
bool change_strings_in(std::string& text, const std::function<bool(std::string&)>& change);

// What the JSON of an entry with this issue holds, so that a search need not parse the others.
std::string stored_issue(std::int64_t number);

}  // namespace deflake::storage
