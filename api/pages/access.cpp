#include "service/projects/access.hpp"

#include "api/admission.hpp"
#include "api/pages/form_fields.hpp"
#include "api/pages/pages.hpp"

namespace deflake::api::pages {
namespace {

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
  auto response = with_cookie(see_other("/"), context, "", {});
  response.headers.emplace_back("Clear-Site-Data", R"("cache")");
  return response;
}

Response show_tokens(const Context& context) {
  View view{context, "settings"};
  if (!view.fetch("tokens", get_tokens, {})) return view.show("tokens", "");
  const auto& project = context.call.project;
  auto shown = Json::array();
  Json to_revoke;
  for (auto& token : view.data["tokens"]["items"]) {
    if (token["id"].dump() == context.given("revoke") && token["revoked"].is_null()) to_revoke = token;
    if (project.empty() || token["project"].is_null() || token["project"] == project) shown.push_back(std::move(token));
  }
  std::stable_partition(shown.begin(), shown.end(), [](const Json& token) { return token["revoked"].is_null(); });
  const bool is_first = context.request.server_is_open;
  view.data.update({{"tokens", shown},
                    {"to_revoke", to_revoke},
                    {"list_address", address_of(context.request, {{"revoke", ""}})},
                    {"tokens_path", project.empty() ? "/tokens" : "/projects/" + project + "/tokens"},
                    {"for_project", is_first          ? "*"
                                    : project.empty() ? context.request.identity.project
                                                      : project}});
  return view.show("tokens", "Tokens");
}

// The secret is in this one answer, and in no address.
Response submit_token(const Context& context) {
  View view{context, ""};
  context.request.body = wire::dump(
      {{"name", field(context, "name")}, {"role", field(context, "role")}, {"project", field(context, "project")}});
  view.fetch("made", post_token, {});
  view.data["back"] = own_address(field(context, "back"));
  return view.show("new_token", "New token");
}

Response submit_revocation(const Context& context) { return submit(context, delete_token, {}, "revoked"); }

}  // namespace deflake::api::pages
