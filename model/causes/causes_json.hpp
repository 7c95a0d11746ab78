#pragma once

#include <nlohmann/json.hpp>

#include "model/causes/diagnosis.hpp"
#include "model/causes/recipe.hpp"
#include "util/error.hpp"

// Both ways, since the client and the server each write and read them. Reading checks all that a client might act on.
namespace deflake {

nlohmann::json recipe_json(const Recipe& recipe);
Result<Recipe> parse_recipe(const nlohmann::json& object);

nlohmann::json diagnosis_json(const Diagnosis& diagnosis);
Result<Diagnosis> parse_diagnosis(const nlohmann::json& object);

nlohmann::json trial_json(const FixTrial& trial);
Result<TrialRequest> parse_trial(const nlohmann::json& object);

// An error names the field that could not be a time zone or a date.
Result<void> check_clock(const Conditions& conditions);

}  // namespace deflake
