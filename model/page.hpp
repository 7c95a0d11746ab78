#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace deflake {

// For collections ordered by id: up to `limit` items that follow the one with the id `after`.
struct PageRequest {
  std::optional<std::int64_t> after;
  std::int64_t limit = 100;
};

template <class Item>
struct Page {
  std::vector<Item> items;
  std::optional<std::string> next;
};

// Makes a page of `items`, which were loaded with one more than `limit` to learn whether any follow.
template <class Item, class Cursor>
Page<Item> make_page(std::vector<Item> items, std::int64_t limit, Cursor cursor_after) {
  if (std::ssize(items) <= limit) return {std::move(items), std::nullopt};
  items.resize(limit);
  auto next = cursor_after(items.back());
  return {std::move(items), std::move(next)};
}

template <class Item>
Page<Item> make_page(std::vector<Item> items, std::int64_t limit) {
  return make_page(std::move(items), limit, [](const Item& item) { return std::to_string(item.id.value); });
}

}  // namespace deflake
