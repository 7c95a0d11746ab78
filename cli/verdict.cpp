#include "cli/verdict.hpp"

#include <fstream>
#include <numeric>

#include "cli/printing.hpp"
#include "client/process.hpp"
#include "detectors/door/findings.hpp"
#include "detectors/verdicts/conclusion.hpp"

namespace deflake::cli {
namespace {

constexpr std::size_t most_shown = 50;

// The indexes of so many failures at most, those that are not excused first. A finding speaks for its test.
std::vector<std::size_t> worst_failures(const RunAnswer& answer, std::size_t most) {
  std::vector<std::size_t> order(answer.failures.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order,
                [&](std::size_t index) { return detectors::is_stopped(answer.failures[index].test, answer.findings); });
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t index) { return !answer.failures[index].judgement.excused; });
  order.resize(std::min(order.size(), most));
  return order;
}

// The findings say more than the problem that stands for them.
std::vector<std::string> problems_to_show(const RunAnswer& answer) {
  auto problems = answer.problems;
  if (!answer.findings.empty()) std::erase(problems, stopped_at_the_door);
  return problems;
}

std::span<const DoorFinding> findings_to_show(const RunAnswer& answer) {
  return std::span{answer.findings}.first(std::min(answer.findings.size(), most_shown));
}

std::string label_of(const DoorFinding& finding) {
  return finding.blocks() ? "flaky on this change" : replace_all(name_of(finding.state), "_", " ");
}

std::string_view first_line_of(std::string_view text) { return take_line(text); }

std::string headline_of(const RunAnswer& answer) {
  const auto excused = std::ranges::count_if(answer.failures, [](const auto& one) { return one.judgement.excused; });
  const auto others = std::ssize(answer.failures) - excused;
  const auto& counts = answer.run.counts;
  const auto flaky = detectors::count_blocking(answer.findings);
  const auto problems = std::ssize(problems_to_show(answer));
  return fmt::format(
      "deflake: {}: {}", answer.run.ok ? "ok" : "FAILED",
      join_present({others > 0 ? count_of(others, "test") + " failed" : "",
                    flaky > 0 ? "this change brings " + count_of(flaky, "flaky test") : "",
                    problems > 0 ? count_of(problems, "problem") : "",
                    excused > 0 ? fmt::format("{} excused", excused) : "", count_of(counts.passed, "pass", "passes"),
                    counts.skipped > 0 ? fmt::format("{} skipped", counts.skipped) : ""},
                   ", "));
}

// What blocked failures lack, or else what a green that needed proofs rests on. Any other missing proof is a problem.
std::vector<std::string> lines_of_proofs(const RunAnswer& answer) {
  std::vector<std::string> lines;
  for (const auto& note : answer.proofs) {
    const bool of_command = detectors::is_of_whole_command(note.proof);
    if (!note.held && !of_command) lines.push_back(note.statement());
    if (answer.run.ok && note.held && of_command)
      lines.push_back(fmt::format("{}: {}", replace_all(name_of(note.proof), "_", " "), note.reason));
  }
  return lines;
}

// A numeric entity is plain text wherever it stands, and a mention or a link needs its real characters.
std::string markdown(std::string_view text) {
  std::string safe;
  for (const char c : client::printable(shorten(text, 300))) {
    const bool special = std::string_view{"\\`*[]<>&|~@#$!"}.find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string{c};
  }
  return safe;
}

std::string markdown_link(const std::string& text, const std::string& url) {
  const bool safe = url.starts_with("http") && url.find_first_of(" <>()|\n") == url.npos;
  return safe ? fmt::format("[{}]({})", markdown(text), url) : markdown(text);
}

void write_step_summary(const wire::Answer& answer, const std::string& path) {
  std::ofstream file{path, std::ios::app};
  file << "### " << markdown_link(headline_of(answer), answer.url) << "\n\n";
  for (const auto& problem : problems_to_show(answer)) file << "- " << markdown(problem) << "\n";
  for (const auto& finding : findings_to_show(answer)) {
    file << fmt::format("- **{}**: {}. {}\n", label_of(finding),
                        markdown(title_of(finding.test.suite, finding.test.name)), markdown(finding.reason));
    if (finding.blocks()) {
      file << fmt::format("  - {}\n  - See it fail: {}\n", markdown(first_line_of(finding.message)),
                          markdown_code(client::printable(finding.command)));
    }
  }
  for (const auto& warning : answer.warnings) file << "- " << markdown(warning) << "\n";
  for (const auto& line : lines_of_proofs(answer)) file << "- " << markdown(line) << "\n";
  if (!answer.failures.empty()) file << "\n| Test | Cause | Excused | Why |\n|---|---|---|---|\n";
  for (const auto index : worst_failures(answer, most_shown * 4)) {
    const auto& [test, failed, judgement] = answer.failures[index];
    file << fmt::format("| {} | {} | {} | {} |\n", markdown_link(title_of(test.suite, test.name), answer.url_of(test)),
                        markdown(answer.cause_of(index)), judgement.excused ? "yes" : "**no**",
                        markdown(judgement.reason));
  }
  file << "\n";
}

}  // namespace

std::string describe_decision(const wire::Answer& answer, std::size_t index) {
  const auto& made = answer.decisions[index];
  return fmt::format("{} {}: {}", answer.action_of(index), title_of(made.test.suite, made.test.name), made.reason);
}

void show_verdict(const wire::Answer& answer) {
  for (const auto& warning : answer.warnings) say_warning(warning);
  say(headline_of(answer), answer.run.ok ? Colour::green : Colour::red);
  for (const auto& problem : problems_to_show(answer)) say("  problem: " + problem, Colour::red);
  for (const auto& finding : findings_to_show(answer)) {
    say(fmt::format("  {}: {}", label_of(finding), title_of(finding.test.suite, finding.test.name)),
        finding.blocks() ? Colour::red : Colour::yellow);
    say("    | " + finding.reason);
    if (!finding.blocks()) continue;
    if (!finding.message.empty()) say("    | " + shorten(first_line_of(finding.message), 200));
    say("    | See it fail: " + finding.command);
  }
  for (const auto index : worst_failures(answer, most_shown)) {
    const auto& [test, failed, judgement] = answer.failures[index];
    say(fmt::format("  {}{}: {}", answer.cause_of(index), judgement.excused ? " (excused)" : "",
                    title_of(test.suite, test.name)),
        judgement.excused ? Colour::yellow : Colour::red);
    if (!failed.message.empty()) say("    | " + shorten(first_line_of(failed.message), 200));
    say("    | " + join_present({judgement.reason, answer.url_of(test)}, ". "));
  }
  if (answer.failures.size() > most_shown) say(fmt::format("  and {} more", answer.failures.size() - most_shown));
  for (const auto& line : lines_of_proofs(answer)) say("  " + line);
  for (std::size_t index = 0; index < std::min(answer.decisions.size(), most_shown); ++index)
    say("  decided: " + describe_decision(answer, index));
  if (!answer.url.empty()) say("  run: " + answer.url);
  if (const auto path = variable("GITHUB_STEP_SUMMARY"); !path.empty()) write_step_summary(answer, path);
}

}  // namespace deflake::cli
