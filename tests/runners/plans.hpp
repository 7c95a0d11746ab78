#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runners/recognition.hpp"
#include "runners/table.hpp"
#include "tests/support/catch.hpp"
#include "util/text.hpp"

namespace deflake::runners {

struct FakeMachine final : Machine {
  std::string variable(const std::string& name) const override {
    return variables.contains(name) ? variables.at(name) : "";
  }
  std::optional<std::string> output_of(const Words& words) const override {
    const auto query = join(words, " ");
    return outputs.contains(query) ? std::optional{outputs.at(query)} : std::nullopt;
  }
  std::string first_line_of(const std::string& program) const override {
    return programs.contains(program) ? programs.at(program).substr(0, programs.at(program).find('\n')) : "";
  }
  bool holds_any(const std::string& program, const Words& texts) const override {
    return programs.contains(program) &&
           std::ranges::any_of(texts, [&](const auto& text) { return contains(programs.at(program), text); });
  }

  std::map<std::string, std::string> variables;
  std::map<std::string, std::string> outputs;   // By query.
  std::map<std::string, std::string> programs;  // Their content.
};

inline Words words_of(std::string_view command) {
  const auto words = split(command, " ");
  return {words.begin(), words.end()};
}

inline Selection only_these(std::vector<Test> tests, std::int64_t repeat = 1) {
  return {Selection::Mode::only, std::move(tests), repeat};
}
inline Selection all_but(std::vector<Test> tests) { return {Selection::Mode::except, std::move(tests)}; }

// The scratch folder is S. A plan is a line for each launch, variable, file and report; a refusal is "! its reason".
struct PlanCase {
  std::string command;
  Selection selection;
  Words plan;
  bool add_report = false;
};

inline Words outline_of(const Result<Plan>& plan) {
  if (!plan) return {"! " + plan.error().detail};
  Words lines;
  for (const auto& launch : plan->launches) lines.push_back("$ " + join(launch.words, " "));
  for (const auto& [name, value] : plan->launches.back().environment)
    lines.push_back(fmt::format("{}={}", name, value));
  for (const auto& [path, text] : plan->files)
    lines.push_back(contains(path, "/deflake") ? "plugin " + path : fmt::format("{}: {}", path, text));
  for (const auto& report : plan->reports) lines.push_back("report " + report);
  if (!plan->output_report.empty()) lines.push_back("output is " + plan->output_report);
  return lines;
}

inline void check_plans(std::string_view runner, const std::vector<PlanCase>& cases, const FakeMachine& machine = {}) {
  for (const auto& row : cases) {
    INFO(row.command);
    const auto words = words_of(row.command);
    const auto found = recognise(words, runner, machine).value();
    CHECK(outline_of(found.runner->plan({words, found.word, row.selection, "S", row.add_report, machine})) == row.plan);
  }
}

inline std::string skip_list_of(std::string_view runner, const std::vector<Test>& tests) {
  const auto text = named(runner)->skip_list(tests);
  return text ? *text : "! " + text.error().detail;
}

}  // namespace deflake::runners
