#pragma once

#include "model/causes/recipe.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// Packing is apart, so that it can be done before the write.
struct PackedRecipe {
  std::string recipe;
  std::int64_t order_id = 0;
  std::string order;

  std::size_t size() const { return recipe.size() + order.size(); }
};
// The recipe has a worker, without tests, for each of the order's; or none, if they have no seeds of their own.
PackedRecipe pack_recipe(const Recipe& recipe, const Order& order);

void insert_recipe(Transaction& db, RunId run, const PackedRecipe& packed);
// With the tests of its workers.
std::optional<Recipe> find_recipe(Transaction& db, RunId run);
std::optional<Recipe> find_recipe_without_order(Transaction& db, RunId run);
// Its order goes with the last run that has it.
void delete_recipe(Transaction& db, RunId run);

}  // namespace deflake::storage
