#include "service/causes/recipes.hpp"

#include "detectors/causes/keeping.hpp"
#include "model/runs/redaction.hpp"
#include "service/door/naming.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {
namespace {

// Takes the tests out of the recipe's workers.
Order take_order(Recipe& recipe, const Report& report, const storage::IdentifiedTests& tests) {
  if (recipe.workers.empty()) return {detectors::order_of_results(report.executions, tests.ids)};
  const TestsByName tests_of_run{report, tests, true};
  Order order;
  for (auto& worker : recipe.workers) {
    auto& ids = order.emplace_back();
    for (const auto& test : std::exchange(worker.tests, {})) {
      if (const auto id = tests_of_run.find(test)) ids.push_back(id);
    }
    std::erase_if(worker.seeds, [&](const auto& seed) {
      return recipe.seeds.contains(seed.first) && recipe.seeds.at(seed.first) == seed.second;
    });
  }
  return order;
}

}  // namespace

std::optional<storage::PackedRecipe> recipe_to_keep(const Report& report, const Assessment& found,
                                                    const Settings& settings) {
  const auto& failures = found.results.failures;
  if (!report.recipe && (failures.empty() || found.answer.run.isolated)) return std::nullopt;
  auto recipe = report.recipe.value_or(Recipe{});
  redact_command(recipe.command);
  if (!settings.secret_patterns.empty()) {
    const Redactor redactor{settings.secret_patterns};
    for (auto& word : recipe.command) redactor.redact(word);
  }
  auto order = take_order(recipe, report, found.tests);
  auto packed = storage::pack_recipe(recipe, order);
  if (detectors::is_cheap_to_keep(packed.size() - join(recipe.command, "").size(), order)) return packed;
  detectors::keep_up_to_failures(order, recipe.workers, tests_that_failed(failures));
  return storage::pack_recipe(recipe, order);
}

Result<RunRecipe> get_recipe(const Service& service, const Call& call, RunId id) {
  return read_project<RunRecipe>(service, call, [&](Transaction& db) -> Result<RunRecipe> {
    if (id.value > 0 && id <= db.project.expired_run) return fail(Errc::not_found, "Run {} has expired", id);
    auto run = storage::find_run(db, id);
    if (!run) return fail(Errc::not_found, "There is no run {} in project {}", id, quote(call.project));
    auto recipe = storage::find_recipe(db, id);
    if (!recipe) return fail(Errc::not_found, "Run {} did not say how it was made. `deflake run` does", id);
    RunRecipe found{std::move(*run), std::move(*recipe)};
    for (auto& [test, failure, judgement] : storage::judged_failures(db, id)) {
      const bool is_listed = !found.failed.empty() && found.failed.back().id == test.id;
      if (contains(failure.attempts, "F") && !is_listed) found.failed.push_back(std::move(test));
    }
    return found;
  });
}

}  // namespace deflake::service
