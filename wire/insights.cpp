#include "wire/insights.hpp"

#include "util/names.hpp"
#include "wire/causes.hpp"

namespace deflake::wire {
namespace {

double seconds(std::int64_t milliseconds) { return static_cast<double>(milliseconds) / 1000; }
std::string date_of(Day day) { return format_time(start_of(day)).substr(0, 10); }
Json share(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? Json{} : Json(static_cast<double>(part) / static_cast<double>(whole));
}

Json harm_json(const Harm& harm) {
  return {{"flaky_failures", harm.flaky_failures},
          {"builds_failed", harm.builds_failed},
          {"seconds_lost", seconds(harm.lost_ms)}};
}

Json activity_json(const Activity& activity) {
  return joined({{"runs", activity.runs},
                 {"failed_runs", activity.failed_runs},
                 {"counts", counts_json(activity.results)},
                 {"builds_saved", activity.builds_saved},
                 {"flaky_per_100_runs", share(activity.harm.flaky_failures * 100, activity.runs)}},
                harm_json(activity.harm));
}

Json ranked_json(const Ranked& item, const Ranking& ranking, const Links& links) {
  auto daily = Json::array();
  for (auto day = ranking.first_day; day <= ranking.last_day; ++day)
    daily.push_back(item.daily.contains(day) ? item.daily.at(day) : 0);
  auto json = joined(reference_to(item.test), {{"file", or_null(item.test.file)},
                                               {"state", name_of(item.state)},
                                               {"platforms", item.platforms},
                                               {"owners", item.owners}});
  json.update(harm_json(item.harm));
  json.update({{"last_failure", or_null(item.last_failure)},
               {"daily", daily},
               {"url", !item.test.id ? Json{} : Json(links.test(item.test.id))},
               {"family", nullptr}});
  if (item.members.empty()) return json;
  json["family"] = {
      {"tests", item.family_size},
      {"values",
       array_of(item.values,
                [](const ParameterValue& v) {
                  return Json{{"position", v.position}, {"value", v.value}, {"failing", v.failing}, {"tests", v.tests}};
                })},
      {"members", array_of(item.members, [&](const Ranked& member) { return ranked_json(member, ranking, links); })}};
  return json;
}

Json change_json(const std::string& commit, const Change& change, TimePoint time) {
  return {{"commit", commit},
          {"time", format_time(time)},
          {"trunk", change.trunk},
          {"branch", or_null(change.branch)},
          {"pr", or_null(change.pr)}};
}

Json row_json(const GridRow& row, const Grid& grid) {
  auto column = grid.commits.begin();
  const auto cell_json = [&](const GridCell& cell) {
    return Json{
        {"commit", column++->commit}, {"state", name_of(cell.state)},
        {"passed", cell.passes},      {"failed", cell.failures},
        {"run", or_null(cell.run)},   {"duration", cell.duration_ms ? Json(seconds(*cell.duration_ms)) : Json{}}};
  };
  return {{"platform", row.platform},
          {"failures", row.failures},
          {"executions", row.executions},
          {"rate", share(row.failures, row.executions)},
          {"rate_low", row.low},
          {"rate_high", row.high},
          {"cells", array_of(row.cells, cell_json)}};
}

Json past_failure_json(const PastFailure& seen) {
  return joined(change_json(seen.commit, seen.change, seen.time), {{"run", seen.failure.run},
                                                                   {"platform", seen.platform},
                                                                   {"variant", or_null(seen.failure.variant)},
                                                                   {"job", or_null(seen.job)},
                                                                   {"log_url", or_null(seen.log_url)},
                                                                   {"run_ok", seen.run_ok},
                                                                   {"attempts", attempts_json(seen.failure.attempts)}});
}

Json group_json(const FailureGroup& group) {
  const auto& newest = group.examples.front().failure;
  return {{"signature", hex(group.signature)},
          {"message", newest.message},
          {"failures", group.failures},
          {"flaky", group.flaky},
          {"platforms", group.platforms},
          {"incident", or_null(newest.incident)},
          {"infrastructure", or_null(newest.infrastructure)},
          {"sample", group.sample ? Json{{"message", group.sample->message}, {"trace", group.sample->trace}} : Json{}},
          {"first", past_failure_json(group.first)},
          {"examples", array_of(group.examples, past_failure_json)}};
}

Json numeric_json(const NumericAdvice& numeric) {
  const auto point_json = [](const auto& point) {
    return joined({{"time", format_time(point.first)}}, mismatch_json(point.second));
  };
  return {{"advice", numeric.advice},
          {"helps", numeric.helps},
          {"tolerance", tolerance_json(numeric.tolerance)},
          {"only_platform", or_null(numeric.only_platform)},
          {"platforms", array_of(numeric.platforms, [&](const PlatformMismatches& here) {
             return Json{{"platform", here.platform},
                         {"helps", here.helps},
                         {"tolerance", tolerance_json(here.tolerance)},
                         {"mismatches", array_of(here.seen, point_json)}};
           })}};
}

// "2,661 tests, 12 failures, 7 errors".
std::string describe(const FileCounts& counts) {
  const auto part = [](std::int64_t count, std::string_view noun) {
    return count == 0 ? "" : fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
  };
  if (counts.tests == 0 && counts.failed() == 0) return "not run";
  return join_present({part(counts.tests, "test"), part(counts.failures, "failure"), part(counts.errors, "error")},
                      ", ");
}

Json cell_json(const Side& side, const FileCounts& counts) {
  return {{"column", side.label},
          {"tests", counts.tests},
          {"failed", counts.failed()},
          {"failures", counts.failures},
          {"errors", counts.errors},
          {"skipped", counts.skipped},
          {"everywhere", counts.everywhere},
          {"on_some", counts.on_some},
          {"only_here", counts.only_here},
          {"unnamed", counts.unnamed},
          {"flaky", counts.flaky},
          {"summary", describe(counts)}};
}

std::string table_code(std::string_view text) { return markdown_code(replace_all(text, "|", "\\|")); }

std::string markdown_row(const std::string& title, const std::vector<FileCounts>& cells) {
  auto line = "| " + title + " |";
  for (const auto& counts : cells) {
    const auto part = [](std::int64_t count, std::string_view what) {
      return count == 0 ? "" : fmt::format("{} {}", with_commas(count), what);
    };
    const auto kinds = join_present({part(counts.everywhere, "everywhere"), part(counts.on_some, "on some"),
                                     part(counts.only_here, "only here"), part(counts.flaky, "flaky")},
                                    ", ");
    line += fmt::format(" {}{} |", describe(counts), kinds.empty() ? "" : " (" + kinds + ")");
  }
  return line + "\n";
}

}  // namespace

std::string to_json(const Overview& overview, const Links& links) {
  auto day = overview.first_day;
  return dump({{"description", or_null(overview.description)},
               {"trend", overview.trend ? Json(name_of(*overview.trend)) : Json{}},
               {"total", activity_json(overview.total)},
               {"previous", activity_json(overview.previous)},
               {"disabled", overview.disabled},
               {"held", overview.held},
               {"days", array_of(overview.days,
                                 [&](const Activity& activity) {
                                   return joined({{"date", date_of(day++)}}, activity_json(activity));
                                 })},
               {"platforms", array_of(overview.platforms,
                                      [](const PlatformStatus& status) {
                                        return joined({{"platform", status.platform},
                                                       {"last_run", status.last_run},
                                                       {"last_reported", format_time(status.last_time)},
                                                       {"behind", status.behind}},
                                                      activity_json(status.activity));
                                      })},
               {"broken", array_of(overview.broken, [&](const BrokenTest& broken) {
                  return joined(reference_to(broken.test), {{"platforms", broken.platforms},
                                                            {"first_bad", broken.first_bad},
                                                            {"commits", broken.commits},
                                                            {"since", format_time(broken.since)},
                                                            {"url", links.test(broken.test.id)}});
                })}});
}

std::string to_json(const Ranking& ranking, const Links& links) {
  return dump(
      {{"items", array_of(ranking.items, [&](const Ranked& item) { return ranked_json(item, ranking, links); })},
       {"next", or_null(ranking.next)},
       {"tests", ranking.tests},
       {"first_date", date_of(ranking.first_day)},
       {"owners", ranking.owners}});
}

std::string to_json(const TestHistory& history, const Links& /*links*/) {
  const auto& onset = history.onset;
  const auto& commands = history.commands;
  return dump(
      {{"commits",
        array_of(history.grid.commits, [](const GridColumn& c) { return change_json(c.commit, c.change, c.time); })},
       {"platforms", array_of(history.grid.rows, [&](const GridRow& row) { return row_json(row, history.grid); })},
       {"older", or_null(history.grid.older)},
       {"began", onset ? Json{{"how", onset->broken ? "broken" : "flaky"},
                              {"commit", onset->commit},
                              {"platform", onset->platform},
                              {"time", format_time(onset->time)},
                              {"last_good", or_null(onset->last_good)}}
                       : Json{}},
       {"signatures", array_of(history.groups, group_json)},
       {"fails_with",
        array_of(history.companions,
                 [](const Companion& c) {
                   return joined(reference_to(c.test), {{"shared_runs", c.shared_runs}, {"of_runs", c.of_runs}});
                 })},
       {"numeric", history.numeric ? numeric_json(*history.numeric) : Json{}},
       {"diagnosis", history.diagnosis ? json_of(*history.diagnosis) : Json{}},
       {"reproduce", commands.reproduce},
       {"seen_to_fail", commands.was_seen_to_fail},
       {"reproduce_note", commands.note},
       {"commands", {{"diagnose", commands.diagnose}, {"bisect", commands.bisect}, {"prove", commands.prove}}}});
}

std::string to_json(const Comparison& comparison, const Links& /*links*/) {
  const auto& sides = comparison.sides;
  const auto file_json = [&](const ComparedFile& file) {
    auto side = sides.begin();
    return Json{{"name", file.name},
                {"cells", array_of(file.cells, [&](const FileCounts& counts) { return cell_json(*side++, counts); })},
                {"failing", array_of(file.failing, [](const ComparedTest& failing) {
                   return joined(reference_to(failing.test),
                                 {{"outcomes", array_of(failing.fates, [](Fate fate) { return name_of(fate); })}});
                 })}};
  };
  auto total = comparison.totals.begin();
  const auto side_json = [&](const Side& side) {
    const auto& counts = *total++;
    return Json{{"label", side.label},
                {"commit", side.commit},
                {"runs", side.runs},
                {"problems", side.problems},
                {"total", cell_json(side, counts)},
                {"within_budget",
                 comparison.budget ? Json(counts.failed() <= *comparison.budget && side.problems == 0) : Json{}}};
  };
  return dump({{"summary", comparison.summary},
               {"failure_budget", or_null(comparison.budget)},
               {"columns", array_of(sides, side_json)},
               {"folders", array_of(comparison.folders, file_json)},
               {"files", array_of(comparison.files, file_json)},
               {"markdown", to_markdown(comparison)}});
}

std::string to_markdown(const Comparison& comparison) {
  std::string head = "| Test file |";
  std::string rule = "|---|";
  std::string budget = fmt::format("| Against the budget of {} |", comparison.budget.value_or(0));
  auto total = comparison.totals.begin();
  for (const auto& side : comparison.sides) {
    const auto over = total++->failed() - comparison.budget.value_or(0);
    head += fmt::format(" {} |", table_code(side.label));
    rule += "---|";
    budget += over > 0            ? fmt::format(" {} over |", with_commas(over))
              : side.problems > 0 ? " incomplete |"
                                  : " within |";
  }
  auto text = fmt::format("{}\n\n{}\n{}\n", markdown_code(comparison.summary), head, rule);
  for (const auto& folder : comparison.folders)
    text += markdown_row(table_code(folder.name + "/") + " in all", folder.cells);
  for (const auto& file : comparison.files) {
    if (std::ranges::any_of(file.cells, [](const FileCounts& counts) { return counts.failed() + counts.flaky > 0; }))
      text += markdown_row(table_code(file.name), file.cells);
  }
  return text + markdown_row("**Total**", comparison.totals) + (comparison.budget ? budget + "\n" : "");
}

}  // namespace deflake::wire
