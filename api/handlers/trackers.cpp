#include "api/handlers.hpp"
#include "reports/encoding.hpp"
#include "service/pytorch/imported.hpp"
#include "service/trackers/issues.hpp"
#include "service/trackers/outbox.hpp"
#include "wire/pytorch.hpp"

namespace deflake::api {
namespace {

Response jobs_in(const Context& context, JobState state) {
  return {200, wire::jobs_json(service::list_job_issues(context.service, context.call, state))};
}

}  // namespace

Response post_import(const Context& context) {
  const auto [text, has_stray_bytes] = reports::decode_text(std::move(context.request.body), "UTF-8");
  if (has_stray_bytes) return problem({Errc::malformed, "Some bytes of the list are not UTF-8. Save it as UTF-8"});
  const auto entries = wire::parse_pytorch_list(text);
  if (!entries) return problem(entries.error());
  return context.respond(service::import_list(context.service, context.call, *entries));
}

Response get_unstable_jobs(const Context& context) { return jobs_in(context, JobState::unstable); }
Response get_disabled_jobs(const Context& context) { return jobs_in(context, JobState::disabled); }

Response get_channels(const Context& context) {
  return context.respond(
      service::list_channels(context.service, context.call).map([](std::vector<ChannelStatus> channels) {
        return Page<ChannelStatus>{std::move(channels)};
      }));
}

Response post_test_message(const Context& context) {
  return context.respond(context.server.send_test_message(context.call, context.given("name")));
}

Response post_webhook(const Context& context) {
  const auto& request = context.request;
  const auto taken = context.server.take_webhook(context.call, request.headers, request.body);
  return taken ? Response{202, "{\"status\":\"accepted\"}\n"} : problem(taken.error());
}

}  // namespace deflake::api
