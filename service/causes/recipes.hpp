#pragma once

#include "service/runs/assessment.hpp"
#include "storage/causes/recipes.hpp"

namespace deflake::service {

// What to store of how the run was made. A run that says nothing of that has the order of its results kept, if any
// failed.
std::optional<storage::PackedRecipe> recipe_to_keep(const Report& report, const Assessment& found,
                                                    const Settings& settings);

Result<RunRecipe> get_recipe(const Service& service, const Call& call, RunId id);

}  // namespace deflake::service
