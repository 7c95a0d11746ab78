#pragma once

#include <functional>
#include <unordered_map>

#include "util/digest.hpp"

namespace deflake::storage {

struct SqlHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view sql) const { return digest_of(sql).low; }
};

// A connection's prepared statements, by their text.
template <class Statement>
using BySql = std::unordered_map<std::string, Statement, SqlHash, std::equal_to<>>;

}  // namespace deflake::storage
