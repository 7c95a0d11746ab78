#include "api/handlers.hpp"
#include "service/insights/comparing.hpp"
#include "service/insights/history.hpp"
#include "service/insights/overview.hpp"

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

Response get_history(const Context& context) {
  ParameterReader read{context.query};
  const HistoryQuery query{read.platform("platform"), read.flag("trunk"), read.id<CommitId>("before")};
  if (read.error()) return problem(*read.error());
  return context.respond(service::get_history(context.service, context.call, TestId{context.id()}, query));
}

Response get_comparison(const Context& context) {
  ParameterReader read{context.query};
  const auto platforms = to_lower(read.text("platforms", 4000));
  const auto names = split(platforms, ",");
  const auto format = read.text("format");
  const ComparisonQuery query{read_sides(read), {names.begin(), names.end()}, read.commit("commit")};
  if (!is_among(format, {"", "json", "markdown"})) read.reject("format", "json, csv or markdown");
  if (!query.runs.empty() && !(names.empty() && query.commit.empty()))
    read.reject("runs", "given without 'platforms' and 'commit'");
  if (read.error()) return problem(*read.error());
  const auto comparison = service::compare(context.service, context.call, query);
  if (comparison && format == "markdown") return {200, wire::to_markdown(*comparison), "text/markdown; charset=utf-8"};
  return context.respond(comparison);
}

}  // namespace deflake::api
