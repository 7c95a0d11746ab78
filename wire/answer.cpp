#include "wire/answer.hpp"

#include "util/names.hpp"
#include "wire/door.hpp"

namespace deflake::wire {
namespace {

std::string text_at(const Json& in, const char* key) {
  return in.contains(key) && in.at(key).is_string() ? in.at(key).get<std::string>() : "";
}

std::optional<std::int64_t> number_at(const Json& in, const char* key) {
  return in.contains(key) && in.at(key).is_number() ? std::optional{in.at(key).get<std::int64_t>()} : std::nullopt;
}

void read_failure(const Json& in, Answer& answer) {
  const std::string word = in.at("cause");
  const auto cause = from_name<Cause>(word);
  if (!cause) answer.newer_causes[answer.failures.size()] = word;
  const Test test{TestId{number_at(in, "test_id").value_or(0)}, in.at("suite"), in.at("name")};
  if (const auto url = text_at(in, "url"); !url.empty()) answer.test_urls[test.id] = url;
  Failure failure{.test = test.id, .variant = text_at(in, "variant"), .message = text_at(in, "message")};
  if (in.value("passed_only_alone", false)) failure.flakiness = Flakiness::flaky;
  answer.failures.push_back({test,
                             failure,
                             {cause.value_or(Cause::new_failure), in.at("excused"), text_at(in, "reason"),
                              number_at(in, "attempts_to_settle"), from_name<Proof>(text_at(in, "missing_proof"))}});
}

void read_decision(const Json& in, Answer& answer) {
  const auto action = from_name<Action>(text_at(in, "action"));
  if (!action) answer.newer_actions[answer.decisions.size()] = text_at(in, "action");
  answer.decisions.push_back({.action = action.value_or(Action::ignored),
                              .reason = text_at(in, "reason"),
                              .test = {.suite = text_at(in, "suite"), .name = text_at(in, "name")}});
}

}  // namespace

std::string_view Answer::cause_of(std::size_t failure) const {
  return newer_causes.contains(failure) ? newer_causes.at(failure) : name_of(failures.at(failure).judgement.cause);
}

std::string_view Answer::action_of(std::size_t decision) const {
  return newer_actions.contains(decision) ? newer_actions.at(decision) : name_of(decisions.at(decision).action);
}

std::optional<Answer> parse_answer(const std::string& text) {
  try {
    const auto in = Json::parse(text);
    const auto& counts = in.at("counts");
    const auto& verdict = in.at("verdict");
    Answer answer{{.problems = verdict.at("problems")}, text, text_at(in, "url")};
    answer.run.ok = Ok::as_recorded(verdict.at("ok"));
    answer.run.unstable_issue = number_at(in, "unstable_issue");
    answer.run.counts = {counts.at("passed"), counts.at("failed"), counts.at("skipped")};
    answer.warnings = in.value("warnings", answer.warnings);
    for (const auto& failure : verdict.at("failures")) read_failure(failure, answer);
    for (const auto& note : verdict.value("proofs", Json::array())) {
      if (const auto proof = from_name<Proof>(text_at(note, "proof")))
        answer.proofs.push_back({*proof, note.at("held"), text_at(note, "reason"), text_at(note, "remedy")});
    }
    for (const auto& decision : in.value("decisions", Json::array())) read_decision(decision, answer);
    answer.findings = findings_from(verdict.value("findings", Json::array()));
    if (in.contains("leads") && !in.at("leads").is_null()) answer.leads = leads_from(in.at("leads"));
    return answer;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace deflake::wire
