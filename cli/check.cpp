#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "detectors/verdicts/retries.hpp"
#include "insights/comparison.hpp"
#include "reports/containers/gzip.hpp"
#include "reports/containers/members.hpp"
#include "reports/file.hpp"
#include "reports/namesakes.hpp"

namespace deflake::cli {
namespace {

using client::read_files;
using wire::counts_json;

struct CheckOptions {
  Words reports;
  Parameters run;
  std::optional<std::int64_t> max_failures;
  bool compare = false;
  bool json = false;
};

std::string counts_text(const Counts& counts) {
  return fmt::format("{} passed, {} failed, {} skipped", counts.passed, counts.failed, counts.skipped);
}

// Each test's attempts.
std::map<reports::TestKey, std::pair<const Execution*, Counts>> tests_of(const Report& report) {
  std::map<reports::TestKey, std::pair<const Execution*, Counts>> tests;
  for (const auto& test : report.executions) {
    tests.try_emplace(reports::key_of(test), &test, Counts{}).first->second.second.add(test.outcome);
  }
  return tests;
}

std::int64_t failed_tests(const Report& report) {
  return std::ssize(detectors::unsettled_tests(report)) + report.unnamed_failures;
}

bool meets_budget(const Report& report, const CheckOptions& options) {
  return !options.max_failures ||
         (report.problems.empty() && report.counts.total() > 0 && failed_tests(report) <= options.max_failures);
}

// How one file reads by itself. Sets `damaged` if it is a report that cannot be read.
Json describe(const client::File& file, const CheckOptions& options, bool& damaged) {
  if (reports::is_gzip(file.bytes) || reports::is_archive(file.bytes)) {
    const auto report = read_files({file}, options.run);
    damaged |= !report;
    if (!report) return {{"file", file.name}, {"error", report.error().detail}};
    return {{"file", file.name},
            {"format", "archive"},
            {"producer", "many files"},
            {"counts", counts_json(report->counts)}};
  }
  const auto read = reports::read_file(file.bytes, {.repeat = ParameterReader{options.run}.integer("repeat", 1)});
  damaged |= !read && read.error().code != Errc::unsupported;
  if (!read) return {{"file", file.name}, {"error", read.error().detail}};
  return {{"file", file.name},
          {"format", read->format->name},
          {"producer", read->dialect->producer},
          {"counts", counts_json(read->report.counts)}};
}

void show_text(const Json& found, const Report& report) {
  for (const auto& file : found["files"]) {
    if (file.contains("error")) {
      say(fmt::format("{}: not read: {}", file["file"].get<std::string>(), file["error"].get<std::string>()),
          Colour::yellow);
      continue;
    }
    const auto& counts = file["counts"];
    say(fmt::format("{}: {} from {}: {}", file["file"].get<std::string>(), file["format"].get<std::string>(),
                    file["producer"].get<std::string>(),
                    counts_text({counts["passed"], counts["failed"], counts["skipped"]})));
  }
  for (const auto* kind : {"flaky", "failed"}) {
    for (const auto& test : found[kind]) {
      const std::string variant = test["variant"];
      say(fmt::format("{}: {}{} ({} of {} failed)", kind,
                      title_of(test["suite"].get<std::string>(), test["name"].get<std::string>()),
                      variant.empty() ? "" : " on " + variant, test["failures"].get<std::int64_t>(),
                      count_of(test["executions"], "attempt")),
          kind == std::string_view{"flaky"} ? Colour::yellow : Colour::red);
    }
  }
  for (const auto& problem : report.problems) say("problem: " + problem, Colour::red);
  for (const auto& warning : report.warnings) say_warning(warning);
  say(fmt::format("In all: {}; {} flaky, {} failed for good", counts_text(report.counts),
                  count_of(std::ssize(found["flaky"]), "test"), failed_tests(report)));
}

Result<int> check_together(const CheckOptions& options) {
  const auto files = client::read_named_files(options.reports);
  if (!files) return fail(files.error());
  const auto report = read_files(*files, options.run);
  if (!report) return fail(Errc::invalid, "{}", replace_all(report.error().detail, "The upload is refused: ", ""));
  bool damaged = false;
  Json found{{"files", Json::array()},      {"counts", counts_json(report->counts)}, {"flaky", Json::array()},
             {"failed", Json::array()},     {"failed_tests", failed_tests(*report)}, {"problems", report->problems},
             {"warnings", report->warnings}};
  for (const auto& file : *files) found["files"].push_back(describe(file, options, damaged));
  for (const auto& [key, seen] : tests_of(*report)) {
    const auto& [test, counts] = seen;
    if (counts.failed == 0) continue;
    found[counts.passed > 0 ? "flaky" : "failed"].push_back({{"suite", test->suite},
                                                             {"name", test->name},
                                                             {"variant", test->variant},
                                                             {"failures", counts.failed},
                                                             {"executions", counts.failed + counts.passed}});
  }
  const bool within = meets_budget(*report, options);
  found["ok"] = within && !damaged;
  options.json ? say_json(found) : show_text(found, *report);
  if (!within)
    say_error(fmt::format("this does not meet --max-failures {}, which also allows no problem", *options.max_failures));
  return within && !damaged ? success : failure;
}

// Tests, not attempts: one that passed on retry has passed.
std::map<std::string, Counts> by_file(const Report& report) {
  std::map<std::string, Counts> groups;
  for (const auto& totals : report.totals) groups[insights::test_file_of(totals.file, "")] += totals.counts;
  for (const auto& [key, seen] : tests_of(report)) {
    const auto& [test, counts] = seen;
    groups[insights::test_file_of(test->file, test->suite)].add(counts.passed > 0   ? Outcome::passed
                                                                : counts.failed > 0 ? Outcome::failed
                                                                                    : Outcome::skipped);
  }
  return groups;
}

Result<int> compare(const CheckOptions& options) {
  using Row = std::vector<std::optional<Counts>>;
  const auto columns = options.reports.size();
  std::map<std::string, Row> table;
  Row totals(columns, Counts{});
  bool within = true;
  for (std::size_t column = 0; column < columns; ++column) {
    const auto report = client::read_named_files({options.reports[column]}).and_then([&](const auto& files) {
      return read_files(files, options.run);
    });
    if (!report) return fail(Errc::invalid, "{}", report.error().detail);
    for (const auto& problem : report->problems) say_warning(problem);
    within &= meets_budget(*report, options);
    for (const auto& [file, counts] : by_file(*report)) {
      table.try_emplace(file, columns).first->second[column] = counts;
      *totals[column] += counts;
    }
  }
  // The greatest differences first.
  std::vector<std::pair<std::string, Row>> rows{table.begin(), table.end()};
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) {
    const auto failed = [](const std::optional<Counts>& counts) { return counts.value_or(Counts{}).failed; };
    const auto [least, most] = std::ranges::minmax(row.second, {}, failed);
    return std::pair{failed(most) - failed(least), failed(most)};
  });
  rows.emplace_back("Total", totals);
  std::vector<Words> text{{"Test file"}};
  text.front().insert(text.front().end(), options.reports.begin(), options.reports.end());
  Json json{{"columns", options.reports}, {"rows", Json::array()}, {"ok", within}};
  for (const auto& [file, row] : rows) {
    auto& cells = text.emplace_back(Words{file});
    auto counted = Json::array();
    for (const auto& counts : row) {
      cells.push_back(counts ? fmt::format("{} failed of {}", counts->failed, counts->total()) : "-");
      counted.push_back(counts ? counts_json(*counts) : Json{});
    }
    json["rows"].push_back({{"file", file}, {"counts", counted}});
  }
  options.json ? say_json(json) : say_table(text);
  return within ? success : failure;
}

Result<int> check(const CheckOptions& options) { return options.compare ? compare(options) : check_together(options); }

}  // namespace

void add_check(Command& program) {
  auto command =
      program.subcommand("check", "Show how reports are read, and which tests are flaky among them. Needs no server",
                         "Exits 1 if a report cannot be read, or --max-failures is not met.");
  auto& options = command.does(check);
  add_reports_argument(command, options.reports);
  command.flag("--compare", options.compare, "Show each REPORT as a column, per test file");
  command.option("--max-failures", &options.max_failures, "Fail if more tests than this failed, or there is a problem");
  add_parameter(command, options.run, "repeat", help_for_repeat);
  command.flag("--json", options.json, "Print JSON");
}

}  // namespace deflake::cli
