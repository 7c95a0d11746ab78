#pragma once

#include <string>

namespace deflake::storage {

// Small structured values that no query looks into are stored as JSON. json_columns.cpp has the types and their
// formats. These are apart from the API's JSON, so that either can grow without the other.
template <class T>
std::string to_json_column(const T& value);

template <class T>
void from_json_column(const std::string& text, T& value);

}  // namespace deflake::storage
