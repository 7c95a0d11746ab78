#include "api/handlers.hpp"
#include "model/runs/folder.hpp"
#include "model/runs/run_parameters.hpp"
#include "runners/table.hpp"
#include "service/verdicts/client_list.hpp"
#include "wire/client_list.hpp"
#include "wire/pytorch.hpp"

namespace deflake::api {
namespace {

constexpr auto plain_text = "text/plain; charset=utf-8";

Response about(const ClientList& list, Response response) {
  return list.stale ? marked_stale(std::move(response)) : std::move(response);
}

Result<Response> for_client(const Context& context, const service::ListQuery& query) {
  Parameters described{{"commit", "0"}};
  for (const auto* name : {"platform", "variant", "job", "shard", "folder"}) {
    if (const auto found = context.query.find(name); found != context.query.end()) described.insert(*found);
  }
  auto job = parse_run(described, context.call.now);
  if (!job) return fail(job.error());
  const auto list =
      service::client_list(context.service, context.call,
                           {.platform = job->platform, .at = query.at, .fixes = query.fixes, .job = job->job}, *job);
  if (!list) return fail(list.error());
  list->settings.apply_job_rules(*job);
  return about(*list, {200, wire::client_list_json(*list, job->platform)});
}

Result<Response> for_runner(const Context& context, const service::ListQuery& query, const runners::Runner& runner) {
  auto list = service::client_list(context.service, context.call,
                                   {.platform = query.platform, .at = query.at, .job = query.job}, std::nullopt);
  if (!list) return fail(list.error());
  list->narrow_to(folder_at("", context.given("folder")));
  auto tests = list->tests_to_skip(query.fixes);
  if (const auto suite = context.given("suite"); !suite.empty())
    std::erase_if(tests, [&](const Test& test) { return !matches_glob(suite, test.suite); });
  if (runner.skip_list_has_only_names) service::spare_namesakes(context.service, context.call, tests);
  auto text = runner.skip_list(tests);
  if (!text) return fail(text.error());
  return about(*list, {200, std::move(*text), plain_text, {{"ETag", fmt::format("\"{}\"", list->version)}}});
}

// The file has no room for a warning, so that goes in a header.
Result<Response> for_pytorch(const Context& context, const service::ListQuery& query, bool local) {
  const auto list = service::client_list(context.service, context.call, query, std::nullopt);
  if (!list) return fail(list.error());
  auto [json, warnings] = wire::pytorch_list(*list, local, context.links());
  Response response{.body = std::move(json), .headers = {{"ETag", fmt::format("\"{}\"", list->version)}}};
  for (auto& warning : warnings) {
    std::ranges::replace_if(
        warning, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
    response.headers.emplace_back("Warning", fmt::format("299 deflake \"{}\"", warning.substr(0, 1000)));
  }
  return about(*list, std::move(response));
}

}  // namespace

Response get_formatted_list(const Context& context, const service::ListQuery& query, const std::string& format) {
  const auto* runner = runners::named(format);
  if ((runner == nullptr || runner->skip_list == nullptr) &&
      !is_among(format, {"client", "pytorch", "pytorch-local"})) {
    return problem(400, fmt::format("'format' must be json, csv, client, pytorch, pytorch-local or one of {}, not {}",
                                    runners::names_with_skip_lists(), quote(format)));
  }
  const auto response = runner != nullptr    ? for_runner(context, query, *runner)
                        : format == "client" ? for_client(context, query)
                                             : for_pytorch(context, query, format == "pytorch-local");
  return response ? *response : problem(response.error());
}

Response get_pytest_plugin(const Context& /*context*/) {
  return {200, std::string{runners::plugin("deflake_pytest.py")}, plain_text};
}

}  // namespace deflake::api
