#include "wire/causes.hpp"

#include "model/causes/causes_json.hpp"
#include "model/object_reader.hpp"

namespace deflake::wire {

Json json_of(const Diagnosis& diagnosis) { return diagnosis_json(diagnosis); }
Json json_of(const FixTrial& trial) { return trial_json(trial); }

Json json_of(const RunRecipe& found) {
  const auto& run = found.run;
  return joined({{"run", run.id},
                 {"commit", run.commit},
                 {"platform", run.platform},
                 {"by", run.by.name},
                 {"trusted", run.by.trusted},
                 {"failed", array_of(found.failed, reference_to)}},
                recipe_json(found.recipe));
}

Result<Diagnosis> parse_diagnosis_request(std::string_view body) {
  return parse_object(body).and_then(parse_diagnosis);
}

Result<TrialRequest> parse_trial_request(std::string_view body) { return parse_object(body).and_then(parse_trial); }

}  // namespace deflake::wire
