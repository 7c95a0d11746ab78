#include "api/handlers.hpp"
#include "service/insights/comparing.hpp"
#include "service/insights/history.hpp"
#include "service/insights/overview.hpp"
#include "service/insights/owner_reports.hpp"

namespace deflake::api {
namespace {

std::optional<std::int64_t> read_days(ParameterReader& read) { return read.integer("days", 1, 366); }

// "3,4" is two columns, and "3 4,5 6", as "3+4,5+6" arrives, is two columns of two runs.
std::vector<std::vector<RunId>> read_sides(ParameterReader& read) {
  const auto text = read.text("runs", 4000);
  std::vector<std::vector<RunId>> sides;
  for (const auto side : split(text, ",")) {
    auto& runs = sides.emplace_back();
    for (const auto word : split(side, " +")) runs.emplace_back(parse_integer(word).value_or(0));
    if (runs.empty() || std::ranges::min(runs).value < 1)
      read.reject("runs", "runs' ids, such as 3,4 or with shards 3+4,5+6");
  }
  return sides;
}

Result<Comparison> comparison_for(const Context& context) {
  ParameterReader read{context.query};
  const auto platforms = to_lower(read.text("platforms", 4000));
  const auto names = split(platforms, ",");
  const ComparisonQuery query{read_sides(read), {names.begin(), names.end()}, read.commit("commit")};
  if (!query.runs.empty() && !(names.empty() && query.commit.empty()))
    read.reject("runs", "given without 'platforms' and 'commit'");
  if (read.error()) return fail(*read.error());
  return service::compare(context.service, context.call, query);
}

}  // namespace

Response get_overview(const Context& context) {
  ParameterReader read{context.query};
  const auto platform = read.platform("platform");
  const auto days = read_days(read);
  if (read.error()) return problem(*read.error());
  return context.respond(service::get_overview(context.service, context.call, platform, days));
}

Response get_ranking(const Context& context) {
  ParameterReader read{context.query};
  const auto page = read_page(read);
  const RankingQuery query{read.platform("platform"),
                           read_days(read),
                           read.text("q"),
                           read.text("owner"),
                           read.word<TestState>("state"),
                           read.word<RankOrder>("sort").value_or(RankOrder::harm),
                           !read.flag("unfold"),
                           std::max<std::int64_t>(page.after.value_or(0), 0),
                           page.limit};
  if (read.error()) return problem(*read.error());
  return context.respond(service::get_ranking(context.service, context.call, query));
}

Response get_owner_summaries(const Context& context) {
  ParameterReader read{context.query};
  const RankingQuery query{read.platform("platform"), read_days(read)};
  if (read.error()) return problem(*read.error());
  return context.respond(service::summarise_owners(context.service, context.call, query));
}

Response get_owner_report(const Context& context) {
  ParameterReader read{context.query};
  const RankingQuery query{read.platform("platform"), read_days(read), "", read.text("owner")};
  if (read.error()) return problem(*read.error());
  return context.respond(service::report_on_owner(context.service, context.call, query));
}

Response get_history(const Context& context) {
  ParameterReader read{context.query};
  const HistoryQuery query{read.platform("platform"), read.flag("trunk"), read.id<CommitId>("before")};
  if (read.error()) return problem(*read.error());
  return context.respond(service::get_history(context.service, context.call, TestId{context.id()}, query));
}

Response get_comparison(const Context& context) {
  const auto format = context.given("format");
  if (!is_among(format, {"", "json", "markdown"}))
    return problem(400, "'format' must be json, csv or markdown, not " + quote(format));
  const auto comparison = comparison_for(context);
  if (comparison && format == "markdown") return {200, wire::to_markdown(*comparison), "text/markdown; charset=utf-8"};
  return context.respond(comparison);
}

Response get_compared_tests(const Context& context) {
  const auto comparison = comparison_for(context);
  return comparison ? Response{200, wire::compared_tests_json(*comparison)} : problem(comparison.error());
}

}  // namespace deflake::api
