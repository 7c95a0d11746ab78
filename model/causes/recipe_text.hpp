#pragma once

#include "model/causes/recipe.hpp"
#include "util/error.hpp"

namespace deflake {

// For the readers of reports, which have another library for JSON. causes_json.cpp defines it.
Result<Recipe> parse_recipe_text(std::string_view text);

}  // namespace deflake
