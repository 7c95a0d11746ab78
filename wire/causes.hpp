#pragma once

#include "model/causes/diagnosis.hpp"
#include "model/causes/recipe.hpp"
#include "util/error.hpp"
#include "wire/json.hpp"

namespace deflake::wire {

// Their fields are in model/causes/causes_json.hpp, since the client and the readers of reports use them too.
Json json_of(const Diagnosis& diagnosis);
Json json_of(const FixTrial& trial);

Json json_of(const RunRecipe& found);

Result<Diagnosis> parse_diagnosis_request(std::string_view body);
Result<TrialRequest> parse_trial_request(std::string_view body);

}  // namespace deflake::wire
