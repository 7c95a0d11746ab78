#include "storage/connection.hpp"

#include <fmt/core.h>

#include "util/text.hpp"

namespace deflake::storage {

std::string Columns::replacing(std::size_t keys) const {
  const auto all = split(names, ",");
  std::vector<std::string> changes;
  for (auto index = keys; index < all.size(); ++index) changes.push_back(fmt::format("{0} = excluded.{0}", all[index]));
  return fmt::format("ON CONFLICT (project, {}) DO UPDATE SET {}", join(std::span{all}.first(keys), ", "),
                     join(changes, ", "));
}

std::string Columns::upsert(std::string_view table, std::size_t keys) const {
  return fmt::format("INSERT INTO {} (project, {}) VALUES ({}) {}", table, names,
                     placeholders(split(names, ",").size() + 1), replacing(keys));
}

std::string placeholders(std::size_t count, std::size_t first) {
  std::string list;
  list.reserve(count * 6);
  for (auto index = first; index < first + count; ++index)
    list.append(index == first ? "?" : ", ?") += std::to_string(index);
  return list;
}

}  // namespace deflake::storage
