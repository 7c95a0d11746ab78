#include "wire/causes.hpp"

#include "api/handlers.hpp"
#include "service/causes/diagnoses.hpp"
#include "service/causes/recipes.hpp"
#include "service/causes/trials.hpp"

namespace deflake::api {

Response get_recipe(const Context& context) {
  const auto found = service::get_recipe(context.service, context.call, RunId{context.id()});
  return found ? Response{200, wire::dump(wire::json_of(*found))} : problem(found.error());
}

Response post_diagnosis(const Context& context) {
  const auto stored = wire::parse_diagnosis_request(context.request.body).and_then([&](Diagnosis diagnosis) {
    return service::add_diagnosis(context.service, context.call, TestId{context.id()}, std::move(diagnosis));
  });
  return stored ? Response{201, wire::dump(wire::json_of(*stored))} : problem(stored.error());
}

Response post_trial(const Context& context) {
  const auto stored = wire::parse_trial_request(context.request.body).and_then([&](TrialRequest request) {
    return service::add_trial(context.service, context.call, TestId{context.id()}, std::move(request));
  });
  return stored ? Response{200, wire::dump(wire::json_of(*stored))} : problem(stored.error());
}

}  // namespace deflake::api
