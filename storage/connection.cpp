#include "storage/connection.hpp"

#include <fmt/core.h>

#include "util/text.hpp"

namespace deflake::storage {

std::string Columns::upsert(std::string_view table, std::size_t keys) const {
  const auto all = split(names, ",");
  std::vector<std::string> changes;
  for (auto index = keys; index < all.size(); ++index)
    changes.push_back(fmt::format("{} = ?{}", all[index], index + 2));
  return fmt::format("INSERT INTO {} (project, {}) VALUES ({}) ON CONFLICT (project, {}) DO UPDATE SET {}", table,
                     names, placeholders(all.size() + 1), join(std::span{all}.first(keys), ", "), join(changes, ", "));
}

std::string placeholders(std::size_t count, std::size_t first) {
  std::string list;
  for (auto index = first; index < first + count; ++index)
    list.append(index == first ? "?" : ", ?") += std::to_string(index);
  return list;
}

}  // namespace deflake::storage
