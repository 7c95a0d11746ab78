#include "api/admission.hpp"
#include "api/pages/pages.hpp"
#include "api/pages/view.hpp"
#include "service/projects/access.hpp"
#include "service/runs/queries.hpp"
#include "util/regex.hpp"

namespace deflake::api::pages {
namespace {

std::vector<std::string> fields_named(const Context& context, std::string_view name) {
  std::vector<std::string> values;
  for (const auto& [key, value] : context.request.form) {
    if (key == name && !trim(value).empty()) values.emplace_back(trim(value));
  }
  return values;
}

std::string field(const Context& context, std::string_view name) {
  const auto values = fields_named(context, name);
  return values.empty() ? "" : values.front();
}

// What is no number stays text, for the API to refuse.
Json number_in(const std::string& text) {
  const auto number = parse_integer(text);
  return number ? Json(*number) : Json(text);
}

// Only a path of this server, so that no link can make it send people elsewhere.
std::string own_address(const std::string& wanted) {
  static const RE2 own{R"(^/projects/[\w%.~/?&=-]+$)"};
  return finds(own, wanted) ? wanted : "/";
}

// Makes the API's request, and goes back to the form's page with word of it.
Response submit(const Context& context, Handler handler, const Json& body, std::string_view done,
                const std::string& back) {
  context.request.body = wire::dump(body);
  auto response = handler(context);
  if (response.status >= 400) return response;
  const auto address = own_address(back);
  return see_other(address == "/" ? address
                                  : fmt::format("{}{}done={}", address, contains(address, "?") ? '&' : '?', done));
}

Response submit_chosen(const Context& context, Handler handler, Json body, std::string_view done) {
  const auto ids = fields_named(context, "id");
  if (ids.empty()) return problem(422, "No entry was chosen. Go back, and tick at least one");
  body["ids"] = wire::array_of(ids, number_in);
  body["reason"] = field(context, "reason");
  return submit(context, handler, body, done, field(context, "back"));
}

// The fields of a request to void runs that are filled in.
Json void_request(const std::function<std::string(const char*)>& value_of) {
  auto body = Json::object();
  for (const auto* name : {"job", "commit", "token", "since"}) {
    if (const std::string value{trim(value_of(name))}; !value.empty())
      body[name] = std::string_view{name} == "token" ? number_in(value) : Json(value);
  }
  return body;
}

Response with_cookie(Response response, const Context& context, const std::string& value, std::chrono::seconds life) {
  response.headers.emplace_back(
      "Set-Cookie", fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", sign_in_cookie, value,
                                life.count(), context.request.origin.starts_with("https:") ? "; Secure" : ""));
  return response;
}

Response sign_in_page(const Context& context, const std::string& back, const std::string& mistake) {
  auto data = frame_for(context.request);
  data.update({{"title", "Sign in"}, {"back", own_address(back)}, {"detail", mistake}});
  return page_response("sign_in", data, context.request, mistake.empty() ? 200 : 403);
}

}  // namespace

Response show_sign_in(const Context& context) {
  if (context.request.server_is_open) return see_other("/");
  return sign_in_page(context, context.given("back"), "");
}

Response submit_sign_in(const Context& context) {
  const auto secret = service::sign_in(context.service, field(context, "token"), context.call.now);
  if (!secret) return sign_in_page(context, field(context, "back"), secret.error().detail);
  return with_cookie(see_other(own_address(field(context, "back"))), context, *secret, service::sign_in_time);
}

Response submit_sign_out(const Context& context) {
  if (context.request.identity.role)
    service::sign_out(context.service, context.request.cookie(sign_in_cookie), context.call.now);
  return with_cookie(see_other("/"), context, "", {});
}

Response submit_disable(const Context& context) {
  View view{context, ""};
  if (!view.fetch("test", get_test, {})) return view.show("test", "");
  const auto test = view.data["test"];
  const Json body{{"suite", test["suite"]},
                  {"name", test["name"]},
                  {"folder", test["folder"]},
                  {"platforms", fields_named(context, "platform")},
                  {"reason", field(context, "reason")},
                  {"excuses", field(context, "excuses")},
                  {"until", wire::or_null(field(context, "until"))}};
  return submit(context, post_disabled, body, "disabled", field(context, "back"));
}

Response submit_enable(const Context& context) {
  return submit_chosen(context, enable_many, {{"platform", field(context, "platform")}}, "enabled");
}

Response submit_held(const Context& context) {
  const auto verdict = field(context, "verdict");
  if (!is_among(verdict, {"approved", "rejected"})) return problem(422, "'verdict' must be approved or rejected");
  return submit_chosen(context, verdict == "approved" ? approve_held : reject_held, Json::object(), verdict);
}

Response submit_merge(const Context& context) {
  const auto successor = field(context, "into");
  return submit(context, post_merge, {{"into", number_in(successor)}}, "merged",
                fmt::format("/projects/{}/tests/{}", context.call.project, successor));
}

Response submit_waiver(const Context& context) {
  const auto id = parse_integer(field(context, "run")).value_or(0);
  const auto answer = service::get_run(context.service, context.call, RunId{id}, 0);
  if (!answer) return problem(answer.error());
  const auto& change = answer->run.change;
  const Json body{{change.pr ? "pr" : "branch", change.pr ? Json(*change.pr) : Json(change.branch)},
                  {"test_id", number_in(field(context, "test_id"))},
                  {"reason", field(context, "reason")}};
  return submit(context, post_waiver, body, "waived", field(context, "back"));
}

// It first shows which runs a request would void.
Response show_undo(const Context& context) {
  View view{context, "undo"};
  view.data.update(
      {{"chosen", nullptr}, {"may_administer", context.request.identity.may(Right::admin, context.call.project)}});
  if (auto body = void_request([&](const char* name) { return context.given(name); }); !body.empty()) {
    body["dry_run"] = true;
    context.request.body = wire::dump(body);
    if (view.fetch("chosen", post_void, {})) {
      auto& runs = view.data["chosen"]["runs"];
      const auto count = runs.size();
      if (count > 50) runs.erase(runs.begin(), runs.end() - 50);
      view.data["chosen"]["count"] = count;
    }
  }
  return view.show("undo", "Undo");
}

Response submit_void(const Context& context) {
  auto body = void_request([&](const char* name) { return field(context, name); });
  if (const auto ids = fields_named(context, "id"); !ids.empty()) body["ids"] = wire::array_of(ids, number_in);
  body["reason"] = field(context, "reason");
  return submit(context, post_void, body, "voided", field(context, "back"));
}

Response submit_unmerge(const Context& context) {
  const Parameters query{{"reason", field(context, "reason")}};
  return submit(context.with(query), delete_merge, {}, "unmerged", field(context, "back"));
}

Response submit_scrub(const Context& context) {
  const auto texts = field(context, "texts");
  return submit(context, post_scrub, {{"texts", split(texts, "\r\n")}, {"reason", field(context, "reason")}},
                "scrubbed", field(context, "back"));
}

Response submit_delete(const Context& context) {
  const Parameters query{{"confirm", field(context, "confirm")}, {"reason", field(context, "reason")}};
  return submit(context.with(query), delete_project, {}, "deleted", "/");
}

}  // namespace deflake::api::pages
