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
          {"jobs_rerun", harm.jobs_rerun},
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
               {"listed_since", or_null(item.listed_since)},
               {"overdue", item.overdue},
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

Json summary_json(const OwnerSummary& summary) {
  return {{"owner", or_null(summary.owner)},
          {"tests", summary.tests},
          {"listed", summary.listed},
          {"overdue", summary.overdue},
          {"flaky_failures", summary.flaky_failures}};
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
          {"executions_alone", row.executions_alone},
          {"failures_alone", row.failures_alone},
          {"failures_on_branches", row.failures_on_branches},
          {"failures_of_machines", row.failures_of_machines},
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
          {"line", or_null(numeric.line)},
          {"loose", !numeric.caution.empty()},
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

}  // namespace

std::string to_json(const Overview& overview, const Links& links) {
  auto day = overview.first_day;
  return dump({{"description", or_null(overview.description)},
               {"trend", overview.trend ? Json(name_of(*overview.trend)) : Json{}},
               {"total", activity_json(overview.total)},
               {"previous", activity_json(overview.previous)},
               {"disabled", overview.disabled},
               {"held", overview.held},
               {"overdue", overview.overdue},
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
                                                            {"last_good", or_null(broken.last_good)},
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

std::string to_json(const Page<OwnerSummary>& owners, const Links& /*links*/) {
  return dump({{"items", array_of(owners.items, summary_json)}, {"next", nullptr}});
}

std::string to_json(const OwnerReport& report, const Links& /*links*/) {
  auto day = report.first_day_of_weeks - 7;
  const auto week_json = [&](const Flow& flow) {
    return Json{
        {"date", date_of(day += 7)}, {"brought_in", flow.brought_in}, {"stopped", flow.stopped}, {"fixed", flow.fixed}};
  };
  return dump(joined(joined(summary_json(report.summary), harm_json(report.harm)),
                     {{"changes_blocked", report.changes_blocked},
                      {"first_date", date_of(report.first_day)},
                      {"weeks", array_of(report.weeks, week_json)}}));
}

std::string to_json(const Page<Landmark>& landmarks, const Links& links) {
  const auto landmark_json = [&](const Landmark& landmark) {
    constexpr auto paths = std::to_array<std::string_view>({"commits", "pulls", "disabled", "runs"});
    return Json{{"kind", name_of(landmark.kind)},
                {"id", landmark.id},
                {"name", or_null(landmark.name)},
                {"url", fmt::format("{}/{}/{}", links.project, paths.at(static_cast<std::size_t>(landmark.kind)),
                                    percent_encode(landmark.id))}};
  };
  return dump({{"items", array_of(landmarks.items, landmark_json)}, {"next", nullptr}});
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

}  // namespace deflake::wire
