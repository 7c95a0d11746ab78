#include "client/causes/knowledge.hpp"

#include "detectors/causes/orders.hpp"
#include "model/causes/causes_json.hpp"
#include "model/runs/redaction.hpp"
#include "util/json.hpp"

namespace deflake::client {
namespace {

using nlohmann::json;

constexpr std::size_t runs_to_learn_from = 3;

Result<json> answer_to(Connection& connection, const Request& request) {
  return connection.ask(request).map([](const std::string& body) { return json::parse(body); });
}

std::string text_or_empty(const json& object, const char* key) {
  return object.is_object() && object.value(key, json{}).is_string() ? object.at(key).get<std::string>() : "";
}

void read_failures(const json& history, const std::string& platform, Knowledge& knowledge) {
  std::set<std::tuple<bool, bool, RunId, TimePoint>, std::greater<>> failures;
  for (const auto& group : history.at("signatures")) {
    const bool is_flake = group.at("flaky") > 0;
    if (is_flake)
      knowledge.signatures.emplace(
          static_cast<std::int64_t>(std::stoull(text_or_empty(group, "signature"), nullptr, 16)));
    for (const auto& example : group.at("examples"))
      failures.emplace(is_flake, example.at("platform") == platform, example.at("run").get<RunId>(),
                       parse_time(text_or_empty(example, "time")).value());
  }
  for (const auto& [is_flake, is_here, run, time] : failures) {
    if (knowledge.failed_runs.size() == runs_to_learn_from) break;
    knowledge.failed_runs.push_back(run);
    knowledge.failed_at.push_back(time);
  }
}

}  // namespace

Result<RunRecipe> fetch_recipe(Connection& connection, RunId run) {
  const auto answer = answer_to(connection, {.path = fmt::format("/runs/{}/recipe", run)});
  if (!answer) return fail(answer.error());
  return parse_recipe(*answer).map([&](Recipe recipe) {
    RunRecipe found{{.commit = answer->at("commit"),
                     .platform = answer->at("platform"),
                     .id = run,
                     .by = {answer->at("by"), answer->at("trusted")}},
                    std::move(recipe)};
    for (const auto& test : answer->at("failed"))
      found.failed.push_back({.suite = test.at("suite"), .name = test.at("name")});
    return found;
  });
}

Result<Knowledge> fetch_knowledge(Connection& connection, TestId test, const std::string& platform) {
  const auto details = answer_to(connection, {.path = fmt::format("/tests/{}", test)});
  const auto history = details.and_then(
      [&](const json& /*details*/) { return answer_to(connection, {.path = fmt::format("/tests/{}/history", test)}); });
  if (!history) return fail(history.error());
  Knowledge knowledge{.first_bad = text_or_empty(history->at("began"), "commit"),
                      .last_good = text_or_empty(history->at("began"), "last_good")};
  for (const auto& item : details->value("diagnoses", json::array())) {
    if (auto diagnosis = parse_diagnosis(item); diagnosis && diagnosis->platform == platform)
      knowledge.diagnosis = std::move(*diagnosis);
  }
  for (const auto& item : details->value("trials", json::array())) {
    if (auto read = parse_trial(item); read && read->trial.platform == platform)
      knowledge.trials.push_back(std::move(read->trial));
  }
  for (const auto& row : history->at("platforms")) {
    if (row.at("rate").is_number()) knowledge.rate = std::max(knowledge.rate, row.at("rate").get<double>());
  }
  read_failures(*history, platform, knowledge);
  return knowledge;
}

detectors::Clues fetch_clues(Connection& connection, const Test& test, const Knowledge& knowledge) {
  detectors::Clues clues{.signatures = knowledge.signatures};
  for (const auto run : knowledge.failed_runs) {
    auto found = fetch_recipe(connection, run);
    auto conditions = found ? detectors::conditions_of(test, found->recipe.workers, found->recipe.seeds) : std::nullopt;
    if (!conditions) continue;
    clues.failed_under.push_back(std::move(*conditions));
    if (clues.workers.empty()) clues.workers = std::move(found->recipe.workers);
  }
  return clues;
}

Result<Diagnosis> upload_diagnosis(Connection& connection, TestId test, Diagnosis diagnosis, const Words& secrets) {
  for (auto* text : {&diagnosis.message, &diagnosis.reproduce}) {
    for (const auto& secret : secrets) *text = replace_all(*text, secret, redacted);
  }
  const auto body = json_text(diagnosis_json(diagnosis));
  return answer_to(connection, {"POST", fmt::format("/tests/{}/diagnoses", test), {}, body}).and_then(parse_diagnosis);
}

Result<FixTrial> upload_trial(Connection& connection, const FixTrial& trial, const std::string& branch) {
  auto body = trial_json(trial);
  body.update({{"branch", branch}, {"key", random_key()}});
  return answer_to(connection, {"POST", fmt::format("/tests/{}/trials", trial.test), {}, json_text(body)})
      .and_then(parse_trial)
      .map([](TrialRequest stored) { return std::move(stored.trial); });
}

}  // namespace deflake::client
