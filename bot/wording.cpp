#include "bot/wording.hpp"

#include "detectors/door/findings.hpp"
#include "util/regex.hpp"

namespace deflake::bot {
namespace {

constexpr std::string_view mark_opening = "<!-- deflake:";
constexpr std::size_t most_examples = 5;
constexpr std::size_t most_listed = 15;

std::string_view marks_of(std::string_view text) {
  text = trim(text);
  const auto last = text.substr(text.rfind('\n') + 1);
  return last.starts_with(mark_opening) ? last.substr(mark_opening.size()) : "";
}

std::string code(std::string_view text) { return markdown_code(shorten(text, 200)); }

std::string code_block(std::string_view text, std::size_t limit) {
  return markdown_block(keep_ends(trim(text), limit)) + "\n";
}

std::string link(std::string_view text, const std::string& url) {
  static const RE2 web{R"((?i)^https?://[!-~]{1,600}$)"};
  auto safe = url;
  for (const char c : std::string_view{"()<>\\`\"@"}) safe = replace_all(safe, {&c, 1}, percent_encode({&c, 1}));
  return finds(web, url) ? fmt::format("[{}]({})", text, safe) : "";
}

std::string title_of(const Test& test) { return code(join_present({test.suite, test.name}, "::")); }
std::string page_of(const Test& test, const std::string& pages) { return fmt::format("{}/tests/{}", pages, test.id); }

std::string examples_of(const TestHistory& history, const std::string& pages) {
  std::vector<PastFailure> examples;
  for (const auto& group : history.groups)
    examples.insert(examples.end(), group.examples.begin(), group.examples.end());
  std::ranges::sort(examples, std::greater{}, [](const auto& seen) { return std::pair{seen.flaky, seen.time}; });
  std::string lines;
  for (const auto& seen : std::span{examples}.first(std::min(examples.size(), most_examples))) {
    const auto log = link("its log", seen.log_url);
    lines +=
        fmt::format("- {} on {} at {}, {}{}\n",
                    link(fmt::format("Run {}", seen.failure.run), fmt::format("{}/runs/{}", pages, seen.failure.run)),
                    code(seen.platform), code(shorten(seen.commit, 40)), format_time(seen.time).substr(0, 10),
                    log.empty() ? "" : ": " + log);
  }
  return lines.empty() ? "" : "Recent examples:\n\n" + lines + "\n";
}

std::string command_block(std::string_view lead, const std::string& command) {
  constexpr std::size_t longest_command = 4000;  // One that is cut short would be no command.
  return command.empty() || command.size() > longest_command
             ? ""
             : fmt::format("{}\n\n{}", lead, code_block(command, longest_command));
}

std::string cure_of(const TestHistory& history) {
  const auto& [diagnosis, commands] = std::tie(history.diagnosis, history.commands);
  std::string text;
  if (diagnosis) {
    text = fmt::format("**Cause: {}.** {}\n\n",
                       diagnosis->cause ? replace_all(name_of(*diagnosis->cause), "_", " ") : "not found",
                       prose(diagnosis->summary));
  }
  text += command_block("To reproduce it:", commands.reproduce);
  if (!commands.note.empty()) text += prose(commands.note) + "\n\n";
  if (!commands.was_seen_to_fail) text += command_block("To find its cause, on trunk:", commands.diagnose);
  return text + command_block("To prove a fix, on its branch:", commands.prove);
}

std::string details_of(const ListedTest& listed, const std::string& pages) {
  const auto& [listing, owners, history] = listed;
  auto text = examples_of(history, pages);
  text +=
      "> **CI stays green while this is disabled**, even when it fails, so look in the logs and not at the checks.\n\n";
  const auto flakiest = std::ranges::max_element(history.groups, {}, &FailureGroup::flaky);
  if (flakiest != history.groups.end() && flakiest->sample) {
    const auto& [message, trace] = *flakiest->sample;
    const auto sample = contains(trace, message) ? trace : join_present({message, trace}, "\n\n");
    if (!trim(sample).empty()) text += "A sample error:\n\n" + code_block(sample, 6000);
  }
  if (history.numeric) text += prose(history.numeric->advice) + "\n\n";
  if (!listing.test.file.empty()) text += fmt::format("File: {}\n\n", code(listing.test.file));
  return text + cure_of(history);
}

// Only these are mentioned: they come from the repository's own CODEOWNERS.
std::string cc_line(const Owners& owners) {
  static const RE2 handle{R"(^@[\w.-]+(?:/[\w.-]+)*$)"};
  Owners all;
  for (const auto& owner : owners) {
    if (finds(handle, owner) && all.size() < 20) all.insert(owner);
  }
  return all.empty() ? "" : "\n\ncc " + join(all, " ");
}

std::string cc_line(std::span<const ListedTest> tests) {
  Owners all;
  for (const auto& listed : tests) all.insert(listed.owners.begin(), listed.owners.end());
  return cc_line(all);
}

std::string_view heading_of(Action action) {
  switch (action) {
    case Action::widen:
      return "Now also disabled";
    case Action::enable:
      return "Enabled";
    case Action::reopen:
      return "Disabled again";
    case Action::broken:
      return "Broken on trunk, which is no flake,";
    case Action::ignored:
      return "Run despite the list";
    case Action::merge:
      return "Renamed";
    case Action::unmerge:
      return "Not renamed after all";
    default:
      return "Disabled";
  }
}

struct Section {
  std::string_view heading;
  std::vector<Cause> causes;
};

std::string section_of(const CommitVerdict& verdict, const Section& section, const std::string& pages) {
  std::string lines;
  std::size_t count = 0;
  for (const auto& job : verdict.jobs) {
    for (const auto& [test, failure, judgement] : job.failures) {
      if (std::ranges::count(section.causes, judgement.cause) == 0 || detectors::is_stopped(test, job.findings) ||
          ++count > most_listed)
        continue;
      const auto error = std::string_view{failure.message}.substr(0, failure.message.find('\n'));
      lines +=
          fmt::format("- {} on {}, {}{}{}\n", title_of(test), code(join_present({job.platform, failure.variant}, " ")),
                      link(fmt::format("run {}", failure.run), fmt::format("{}/runs/{}", pages, failure.run)),
                      judgement.excused || judgement.cause == Cause::new_failure ? "" : " (not excused)",
                      error.empty() ? "" : ": " + code(shorten(error, 120)));
    }
  }
  if (count > most_listed) lines += fmt::format("- and {} more\n", count - most_listed);
  return count == 0 ? "" : fmt::format("**{} ({})**\n\n{}\n", section.heading, count, lines);
}

std::string findings_of(const CommitVerdict& verdict) {
  std::string text;
  std::size_t count = 0;
  for (const auto& job : verdict.jobs) {
    for (const auto& finding : job.findings) {
      if (!finding.blocks() || ++count > most_examples) continue;
      const auto error = std::string_view{finding.message}.substr(0, finding.message.find('\n'));
      text += fmt::format("{} on {}: {}\n\n{}See it fail:\n\n{}", title_of(finding.test),
                          code(join_present({job.platform, job.variant}, " ")), prose(finding.reason),
                          error.empty() ? "" : code(error) + "\n\n", code_block(finding.command, 2000));
    }
  }
  if (count > most_examples) text += fmt::format("And {} more.\n\n", count - most_examples);
  return count == 0 ? "" : fmt::format("**Flaky on this change ({})**\n\n{}", count, text);
}

}  // namespace

std::string with_marks(const std::string& text, const std::vector<std::string>& marks) {
  return fmt::format("{}\n\n{} {} -->", trim(text), mark_opening, join(marks, " "));
}

bool has_mark(std::string_view text, std::string_view mark) {
  return std::ranges::count(split(marks_of(text), " "), mark) > 0;
}
bool has_any_mark(std::string_view text) { return !marks_of(text).empty(); }

std::string prose(std::string_view sentence) {
  static const RE2 plain{R"(^\pL[\pL\pN ,.:;%()'?=_-]*$)"};
  static const RE2 misread{R"((?i)\bgh-\d|\b_|_\b|www\.|^platform|disable the following)"};
  const auto text = shorten(sentence, 700);
  if (!finds(plain, text) || finds(misread, text)) return markdown_code(text);
  return text.ends_with('.') || text.ends_with('?') ? text : text + ".";
}

std::string issue_body(std::span<const ListedTest> tests, const std::string& pages) {
  std::string text;
  for (const auto& [listing, owners, history] : tests.first(std::min(tests.size(), most_listed))) {
    const auto why = join_present(
        {prose(listing.reason), !listing.test.id ? "" : link("See its history.", page_of(listing.test, pages))}, " ");
    text += tests.size() == 1 ? why + "\n" : fmt::format("- {}: {}\n", title_of(listing.test), why);
  }
  if (tests.size() > most_listed) text += fmt::format("- and {} more\n", tests.size() - most_listed);
  if (tests.size() > 1) text += "\nThe rest is about the first of them.\n";
  text += "\n" + details_of(tests.front(), pages);
  text +=
      "A pull request that says it fixes this issue is judged as if nothing here were disabled, and its merge enables "
      "what it has proved. With write access, edit the platforms above to change where, or close this issue to enable.";
  if (tests.front().listing.origin == Origin::automatic) text += " It closes by itself after enough passes.";
  return text + cc_line(tests);
}

std::string decision_comment(const Decision& decision, const TestHistory& history, bool names_test,
                             const std::string& pages) {
  return fmt::format("**{}{}**{}: {}{}\n\n{}", heading_of(decision.action),
                     decision.platform.empty() ? "" : " on " + code(decision.platform),
                     names_test ? ", " + title_of(decision.test) : "", prose(decision.reason),
                     decision.run ? "" : fmt::format(" By {}.", code(decision.by.name)), examples_of(history, pages));
}

std::string diagnosis_comment(const ListedTest& listed, bool names_test) {
  return fmt::format("{}{}{}\n\n", names_test ? title_of(listed.listing.test) + "\n\n" : "",
                     trim(cure_of(listed.history)), cc_line(listed.owners));
}

std::string owners_comment(const Owners& owners) {
  const auto line = cc_line(owners);
  return line.empty() ? "" : "By CODEOWNERS, what is disabled here is yours." + line;
}

std::string page_of(const CommitVerdict& verdict, const std::string& pages) {
  return verdict.pr ? fmt::format("{}/pulls/{}?head={}", pages, *verdict.pr, percent_encode(verdict.head))
                    : fmt::format("{}/commits/{}", pages, percent_encode(verdict.commit));
}

std::string verdict_text(const CommitVerdict& verdict, const std::string& url, const std::string& pages) {
  using enum Cause;
  if (verdict.jobs.empty()) return "### ⏳ Results are still to come\n\nNo run counts for this change.\n";
  const auto* const status = verdict.status == Status::passed   ? "✅ Nothing blocks this change"
                             : verdict.status == Status::failed ? "❌ Some failures are not excused"
                                                                : "⏳ Results are still to come";
  auto text = fmt::format("### {}\n\nFrom {} at {}{}. {}\n\n", status, count_of(std::ssize(verdict.jobs), "job"),
                          code(shorten(verdict.commit, 40)), verdict.trusted ? "" : ", as an untrusted upload reported",
                          link("See the whole verdict.", url));
  if (!verdict.missing_jobs.empty())
    text += fmt::format("It waits for {}.\n\n", code(join(verdict.missing_jobs, ", ")));
  text += findings_of(verdict);
  text += section_of(verdict, {"New failures", {new_failure, new_flake}}, pages);
  std::size_t problems = 0;
  for (const auto& job : verdict.jobs) {
    for (const auto& problem : job.problems) {
      if (problem != stopped_at_the_door && ++problems <= most_listed)
        text += fmt::format("{}- {}\n", problems == 1 ? "**Problems outside any test**\n\n" : "", code(problem));
    }
  }
  if (problems > 0) text += "\n";
  for (const auto& section :
       {Section{"Flaky", {flaky, known_flake}}, Section{"Disabled, or in an unstable job", {disabled, unstable}},
        Section{"Broken on trunk", {broken_trunk}}, Section{"Infrastructure", {infrastructure}}}) {
    text += section_of(verdict, section, pages);
  }
  return text;
}

}  // namespace deflake::bot
