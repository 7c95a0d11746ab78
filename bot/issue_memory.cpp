#include "bot/issue_memory.hpp"

#include <nlohmann/json.hpp>

#include "util/json.hpp"

namespace deflake::bot {
namespace {

std::string issue_note(std::int64_t number) { return fmt::format("issue/{}", number); }

nlohmann::json json_of(const std::optional<IssueState>& state) {
  if (!state) return nullptr;
  auto tests = nlohmann::json::array();
  for (const auto& [name, scope] : state->claim.tests)
    tests.push_back(
        {{"name", name.first}, {"suite", name.second}, {"platforms", scope.platforms}, {"except", scope.except}});
  return {{"open", state->open},
          {"tests", tests},
          {"job", state->claim.job},
          {"job_state", name_of(state->claim.job_state)}};
}

std::optional<IssueState> state_from(const nlohmann::json& json) {
  if (json.is_null()) return std::nullopt;
  IssueState state{
      json.at("open"),
      {.job = json.at("job"), .job_state = from_name<JobState>(json.at("job_state").get<std::string>()).value()}};
  for (const auto& test : json.at("tests"))
    state.claim.tests[{test.at("name"), test.at("suite")}] = {test.at("platforms"), test.at("except")};
  return state;
}

}  // namespace

IssueMemory recall(const service::Outbox& outbox, std::int64_t number) {
  const auto note = outbox.note(issue_note(number));
  if (note.empty()) return {};
  const auto json = nlohmann::json::parse(note);
  return {json.at("seen"),
          state_from(json.at("agreed")),
          state_from(json.at("proposed")),
          parse_time(json.at("opened").get<std::string>()),
          json.at("replied"),
          json.at("owed"),
          json.at("said")};
}

void remember(const service::Outbox& outbox, std::int64_t number, const IssueMemory& memory) {
  const nlohmann::json json{{"seen", memory.seen},
                            {"agreed", json_of(memory.agreed)},
                            {"proposed", json_of(memory.proposed)},
                            {"opened", memory.opened ? format_time(*memory.opened) : ""},
                            {"replied", memory.replied},
                            {"owed", memory.owed},
                            {"said", memory.said}};
  outbox.change({.notes = {{issue_note(number), json_text(json)}}});
}

bool is_remembered(const service::Outbox& outbox, std::int64_t number) {
  return !outbox.note(issue_note(number)).empty();
}

std::string version_of(const Issue& issue) {
  return fmt::format("{:016x}{}", digest_of(issue.title, issue.body).low, issue.open ? "o" : "c");
}

std::pair<std::string, std::string> editor_note(const Issue& issue, const std::string& editor) {
  return {fmt::format("editor/{}", issue.number),
          fmt::format("{:016x} {}", digest_of(issue.title, issue.body).low, editor)};
}

std::string recall_editor(const service::Outbox& outbox, const Issue& issue) {
  const auto [name, start] = editor_note(issue, "");
  const auto note = outbox.note(name);
  return note.starts_with(start) ? note.substr(start.size()) : "";
}

std::pair<std::string, std::string> writes_note(const Writes& writes) {
  auto text = writes.account;
  for (const auto time : writes.times) text += fmt::format("\n{}", time.time_since_epoch().count());
  return {"writes", text};
}

Writes recall_writes(const service::Outbox& outbox) {
  const auto note = outbox.note("writes");
  std::string_view lines = note;
  Writes writes{std::string{take_line(lines)}};
  for (const auto time : split(lines, "\n")) writes.times.emplace_back(Duration{parse_integer(time).value()});
  return writes;
}

}  // namespace deflake::bot
