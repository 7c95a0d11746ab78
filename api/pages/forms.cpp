#include "api/pages/form_fields.hpp"
#include "api/pages/pages.hpp"
#include "service/runs/queries.hpp"

namespace deflake::api::pages {
namespace {

// What is no number stays text, for the API to refuse.
Json number_in(const std::string& text) {
  const auto number = parse_integer(text);
  return number ? Json(*number) : Json(text);
}

Response submit_chosen(const Context& context, Handler handler, Json body, std::string_view done) {
  const auto ids = fields_named(context, "id");
  if (ids.empty()) return problem(422, "No entry was chosen. Tick at least one");
  body["ids"] = wire::array_of(ids, number_in);
  body["reason"] = field(context, "reason");
  return submit(context, handler, body, done);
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

}  // namespace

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
  return submit(context, post_disabled, body, "disabled");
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
                fmt::format("/projects/{}/tests/{}{}", context.call.project, successor, kept_filters(context)));
}

Response submit_waiver(const Context& context) {
  const auto id = parse_integer(field(context, "run")).value_or(0);
  const auto answer = service::get_run(context.service, context.call, RunId{id}, 0);
  if (!answer) return problem(answer.error());
  const auto& change = answer->run.change;
  const Json body{{change.pr ? "pr" : "branch", change.pr ? Json(*change.pr) : Json(change.branch)},
                  {"test_id", number_in(field(context, "test_id"))},
                  {"reason", field(context, "reason")}};
  return submit(context, post_waiver, body, "waived");
}

// It first shows which runs a request would void.
Response show_undo(const Context& context) {
  if (auto elsewhere = to_whole_hash(context)) return std::move(*elsewhere);
  View view{context, "undo"};
  view.data["chosen"] = nullptr;
  if (auto body = void_request([&](const char* name) { return context.given(name); }); !body.empty()) {
    body["dry_run"] = true;
    context.request.body = wire::dump(body);
    if (view.fetch_or_note("chosen", post_void, {})) {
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
  return submit(context, post_void, body, "voided");
}

Response submit_unmerge(const Context& context) {
  const Parameters query{{"reason", field(context, "reason")}};
  return submit(context.with(query), delete_merge, {}, "unmerged");
}

Response submit_scrub(const Context& context) {
  const auto texts = field(context, "texts");
  return submit(context, post_scrub, {{"texts", split(texts, "\r\n")}, {"reason", field(context, "reason")}},
                "scrubbed");
}

Response submit_delete(const Context& context) {
  const Parameters query{{"confirm", field(context, "confirm")}, {"reason", field(context, "reason")}};
  return submit(context.with(query), delete_project, {}, "deleted", "/");
}

}  // namespace deflake::api::pages
