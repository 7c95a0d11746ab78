#include "client/verdict.hpp"

#include <algorithm>
#include <fstream>

#include <nlohmann/json.hpp>

#include "client/process.hpp"
#include "client/terminal.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

using nlohmann::json;

constexpr std::size_t most_shown = 50;

std::string text_at(const json& object, const char* key) {
  return object.contains(key) && object.at(key).is_string() ? object.at(key).get<std::string>() : "";
}

Verdict::Failure failure_from(const json& in) {
  const auto more = in.value("attempts_to_settle", json{});
  return {in.at("suite"),
          in.at("name"),
          text_at(in, "variant"),
          in.at("cause"),
          in.at("excused"),
          text_at(in, "reason"),
          text_at(in, "message"),
          more.is_number() ? more.get<std::int64_t>() : 0,
          in.value("passed_only_alone", false),
          text_at(in, "url")};
}

std::string headline_of(const Verdict& verdict) {
  const auto excused = std::ranges::count(verdict.failures, true, &Verdict::Failure::excused);
  const auto others = std::ssize(verdict.failures) - excused;
  return fmt::format("deflake: {}: {}", verdict.ok ? "ok" : "FAILED",
                     join_present({others > 0 ? count_of(others, "test") + " failed" : "",
                                   verdict.problems.empty() ? "" : count_of(std::ssize(verdict.problems), "problem"),
                                   excused > 0 ? fmt::format("{} excused", excused) : "",
                                   count_of(verdict.counts.passed, "pass", "passes"),
                                   verdict.counts.skipped > 0 ? fmt::format("{} skipped", verdict.counts.skipped) : ""},
                                  ", "));
}

// A numeric entity is plain text wherever it stands, and a mention or a link needs its real characters.
std::string markdown(std::string_view text) {
  std::string safe;
  for (const char c : printable(shorten(text, 300))) {
    const bool special = std::string_view{"\\`*[]<>&|~@#$!"}.find(c) != std::string_view::npos;
    safe += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string{c};
  }
  return safe;
}

std::string link(const std::string& text, const std::string& url) {
  const bool safe = url.starts_with("http") && url.find_first_of(" <>()|\n") == url.npos;
  return safe ? fmt::format("[{}]({})", text, url) : text;
}

void write_summary(const Verdict& verdict, const std::string& path) {
  std::ofstream file{path, std::ios::app};
  file << "### " << link(markdown(headline_of(verdict)), verdict.url) << "\n\n";
  for (const auto& problem : verdict.problems) file << "- " << markdown(problem) << "\n";
  if (!verdict.failures.empty()) file << "\n| Test | Cause | Excused | Why |\n|---|---|---|---|\n";
  for (const auto& failure : std::span{verdict.failures}.first(std::min(verdict.failures.size(), most_shown * 4))) {
    file << fmt::format("| {} | {} | {} | {} |\n", link(markdown(title_of(failure.suite, failure.name)), failure.url),
                        markdown(failure.cause), failure.excused ? "yes" : "**no**", markdown(failure.reason));
  }
  file << "\n";
}

}  // namespace

std::optional<Verdict> parse_verdict(const std::string& text) {
  try {
    const auto in = json::parse(text);
    const auto& counts = in.at("counts");
    Verdict verdict{.ok = in.at("verdict").at("ok"),
                    .counts = {counts.at("passed"), counts.at("failed"), counts.at("skipped")},
                    .problems = in.at("verdict").at("problems"),
                    .warnings = in.value("warnings", Words{}),
                    .url = text_at(in, "url"),
                    .json = text};
    for (const auto& failure : in.at("verdict").at("failures")) verdict.failures.push_back(failure_from(failure));
    std::ranges::stable_sort(verdict.failures, {}, &Verdict::Failure::excused);
    for (const auto& made : in.value("decisions", json::array())) {
      verdict.decisions.push_back(fmt::format("{} {}: {}", text_at(made, "action"),
                                              title_of(text_at(made, "suite"), text_at(made, "name")),
                                              text_at(made, "reason")));
    }
    return verdict;
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

void show_verdict(const Verdict& verdict) {
  for (const auto& warning : verdict.warnings) say_warning(warning);
  say(headline_of(verdict), verdict.ok ? Colour::green : Colour::red);
  for (const auto& problem : verdict.problems) say("  problem: " + problem, Colour::red);
  for (const auto& failure : std::span{verdict.failures}.first(std::min(verdict.failures.size(), most_shown))) {
    say(fmt::format("  {}{}: {}", failure.cause, failure.excused ? " (excused)" : "",
                    title_of(failure.suite, failure.name)),
        failure.excused ? Colour::yellow : Colour::red);
    std::string_view message = failure.message;
    if (!message.empty()) say(fmt::format("    | {}", shorten(take_line(message), 200)));
    say("    | " + join_present({failure.reason, failure.url}, ". "));
  }
  if (verdict.failures.size() > most_shown) say(fmt::format("  and {} more", verdict.failures.size() - most_shown));
  for (const auto& decision : std::span{verdict.decisions}.first(std::min(verdict.decisions.size(), most_shown))) {
    say("  decided: " + decision);
  }
  if (!verdict.url.empty()) say("  run: " + verdict.url);
  if (const auto path = variable("GITHUB_STEP_SUMMARY"); !path.empty()) write_summary(verdict, path);
}

}  // namespace deflake::cli
