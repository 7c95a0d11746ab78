#include <algorithm>

#include "api/handlers.hpp"
#include "api/wire/client_list.hpp"
#include "model/embedded.hpp"
#include "model/selection.hpp"
#include "model/text.hpp"
#include "service/client_list.hpp"

namespace deflake::api {
namespace {

constexpr auto plain_text = "text/plain; charset=utf-8";

Result<Response> for_client(const Context& context, const service::ListQuery& query) {
  Parameters described{{"commit", "0"}};
  for (const auto* name : {"platform", "variant", "job", "shard"}) {
    if (const auto found = context.query.find(name); found != context.query.end()) described.insert(*found);
  }
  const auto job = parse_run(described, context.call.now);
  if (!job) return fail(job.error());
  const auto list = service::client_list(context.service, context.call, {job->platform, query.at, query.fixes}, *job);
  if (!list) return fail(list.error());
  return Response{200, wire::client_list_json(*list, list->settings.platform_for(job->platform))};
}

Result<Response> for_runner(const Context& context, const service::ListQuery& query, Runner runner) {
  const auto list = service::client_list(context.service, context.call, {query.platform, query.at}, std::nullopt);
  if (!list) return fail(list.error());
  auto tests = list->tests(query.fixes);
  if (const auto suite = context.query.find("suite"); suite != context.query.end() && !suite->second.empty()) {
    std::erase_if(tests, [&](const Test& test) { return !matches_glob(suite->second, test.suite); });
  }
  auto text = exclusion_of(runner, tests);
  const bool is_file = runner == Runner::pytest || runner == Runner::playwright || runner == Runner::gradle;
  if (const auto fits = check_argument_size(runner, is_file ? "" : text); !fits) return fail(fits.error());
  return Response{200, std::move(text), plain_text, {{"ETag", fmt::format("\"{}\"", list->version)}}};
}

}  // namespace

Response get_formatted_list(const Context& context, const service::ListQuery& query, const std::string& format) {
  const auto runner = from_name<Runner>(format);
  if (!runner && format != "client") {
    return problem(400, fmt::format("'format' must be json, csv, client or one of {}, not {}",
                                    join(names_of(Runner{}), ", "), quote(format)));
  }
  const auto response = runner ? for_runner(context, query, *runner) : for_client(context, query);
  return response ? *response : problem(response.error());
}

Response get_pytest_plugin(const Context& /*context*/) {
  return {200, std::string{embedded_helper("deflake_pytest.py")}, plain_text};
}

}  // namespace deflake::api
