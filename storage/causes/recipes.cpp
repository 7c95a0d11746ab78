#include "storage/causes/recipes.hpp"

#include "storage/packing.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::storage {

PackedRecipe pack_recipe(const Recipe& recipe, const Order& order) {
  const auto steps = encode_order(order);
  return {to_json_column(recipe), static_cast<std::int64_t>(digest_of(steps).low), pack_text(steps)};
}

void insert_recipe(Transaction& db, RunId run, const PackedRecipe& packed) {
  db.execute("INSERT INTO orders VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING", packed.order_id, Blob{packed.order});
  db.execute("INSERT INTO recipes VALUES (?1, ?2, ?3, ?4)", run, packed.order_id, packed.recipe);
}

std::optional<Recipe> find_recipe_without_order(Transaction& db, RunId run) {
  return db.scalar<Recipe>("SELECT recipe FROM recipes WHERE project = ?1 AND run = ?2", run);
}

std::optional<Recipe> find_recipe(Transaction& db, RunId run) {
  auto recipe = find_recipe_without_order(db, run);
  if (!recipe) return std::nullopt;
  const auto packed = db.scalar<Blob>(
      "SELECT o.members FROM recipes r CROSS JOIN orders o WHERE r.project = ?1 AND r.run = ?2 AND o.project = ?1 "
      "AND o.id = r.test_order",
      run);
  const auto order = unpack_order(packed.value().bytes);
  recipe->workers.resize(order.size());
  for (std::size_t at = 0; at < order.size(); ++at) {
    auto tests = find_tests(db, as_set(order[at]));
    for (const auto id : order[at]) {
      if (auto test = tests.extract(id)) recipe->workers[at].tests.push_back(std::move(test.mapped()));
    }
  }
  return recipe;
}

void delete_recipe(Transaction& db, RunId run) {
  const auto order = db.scalar<std::int64_t>("SELECT test_order FROM recipes WHERE project = ?1 AND run = ?2", run);
  if (!order) return;
  db.execute("DELETE FROM recipes WHERE project = ?1 AND run = ?2", run);
  db.execute(
      "DELETE FROM orders WHERE project = ?1 AND id = ?2 "
      "AND NOT EXISTS (SELECT 1 FROM recipes WHERE project = ?1 AND test_order = ?2)",
      *order);
}

}  // namespace deflake::storage
