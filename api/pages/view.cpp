#include "api/pages/view.hpp"

#include "api/admission.hpp"
#include "api/pages/pages.hpp"
#include "api/pages/templates.hpp"
#include "service/insights/overview.hpp"
#include "service/insights/searching.hpp"
#include "service/projects/secrets.hpp"

namespace deflake::api::pages {
namespace {

constexpr auto content_policy =
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'";

// It changes with them, so browsers may keep them for good.
const std::string& assets_version() {
  static const auto version =
      fmt::format("{:x}", digest_of(page_file("deflake.css").value(), page_file("deflake.js").value()).low);
  return version;
}

std::string query_string(const Parameters& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    if (!value.empty())
      text += fmt::format("{}{}={}", text.empty() ? '?' : '&', percent_encode(name), percent_encode(value));
  }
  return text;
}

}  // namespace

std::string address_of(const Request& request, Parameters changes) {
  changes.emplace("done", "");
  changes.insert(request.query.begin(), request.query.end());
  std::string path;
  for (const auto& segment : request.path) path.append("/").append(percent_encode(segment));
  return (path.empty() ? "/" : path) + query_string(changes);
}

Json frame_for(const Request& request) {
  const auto& identity = request.identity;
  return {{"assets", assets_version()},
          {"origin", request.origin},
          {"here", address_of(request)},
          {"project", nullptr},
          {"done", nullptr},
          {"once", service::random_secret().substr(0, 16)},
          {"keeps_tokens", identity.may(Right::admin, identity.project)},
          {"guarded", !request.server_is_open},
          {"user", request.server_is_open ? "" : identity.name},
          {"signed_in", identity.role && !request.cookie(sign_in_cookie).empty()}};
}

Response page_response(std::string_view page, const Json& data, const Request& request, int status) {
  return {status,
          render(page, data, request.now),
          "text/html; charset=utf-8",
          {{"Content-Security-Policy", content_policy},
           {"Referrer-Policy", "same-origin"},
           // Else Back would show a private page to whoever comes after a sign-out.
           {"Cache-Control", "no-store"}}};
}

std::string kept_filters(const Context& context) {
  Parameters kept;
  for (const auto name : kept_filter_names) kept.emplace(name, context.given(std::string{name}));
  return query_string(kept);
}

std::optional<Response> to_whole_hash(const Context& context) {
  const auto whole = [&](const std::string& start) {
    return start.empty() ? start : service::whole_hash(context.service, context.call, start);
  };
  auto request = context.request;
  if (context.path.contains("commit")) request.path.back() = whole(request.path.back());
  const auto address =
      address_of(request, {{"commit", whole(context.given("commit"))}, {"head", whole(context.given("head"))}});
  return address == address_of(context.request) ? std::nullopt : std::optional{see_other(address)};
}

View::View(const Context& context, std::string_view section) : data(frame_for(context.request)), context_{context} {
  const auto& project = context.call.project;
  data.update({{"project", project},
               {"base_path", "/projects/" + project},
               {"section", section},
               {"may_maintain", context.request.identity.may(Right::maintain, project)},
               {"may_administer", context.request.identity.may(Right::admin, project)},
               {"kept", kept_filters(context)},
               {"mistake", nullptr}});
  for (const auto* name : {"q", "days", "owner", "platform", "branch", "commit", "runs", "platforms", "trunk", "before",
                           "cursor", "successor", "quarantine", "job", "token", "since", "test", "sort", "state"})
    data["given"][name] = nullptr;
  for (const auto& [name, value] : context.query) data["given"][name] = is_valid_utf8(value) ? value : "";
  data["done"] = data["given"].value("done", "");
}

bool View::fetch(const char* name, Handler handler, const Parameters& query) {
  if (refusal_) return false;
  auto response = handler(context_.with(query));
  if (response.status / 100 != 2) {
    refusal_ = std::move(response);
    return false;
  }
  data[name] = Json::parse(response.body);
  return true;
}

bool View::fetch_or_note(const char* name, Handler handler, const Parameters& query) {
  if (refusal_) return false;
  if (fetch(name, handler, query)) return true;
  status_ = refusal_->status;
  data.update({{name, nullptr}, {"mistake", Json::parse(refusal_->body).at("detail")}});
  refusal_.reset();
  return false;
}

Parameters View::query(std::initializer_list<std::string_view> names, Parameters more) const {
  for (const auto& [name, value] : context_.query) {
    if (is_among(name, names)) more.emplace(name, value);
  }
  return more;
}

Json View::downloads(const std::string& path, Parameters query) const {
  const auto address = "/api/v1/projects/" + context_.call.project + path;
  query.erase("cursor");
  query.erase("limit");
  const auto json = address + query_string(query);
  query["format"] = "csv";
  return {{"json", json}, {"csv", address + query_string(query)}};
}

Json View::choices(const std::string& name, const Json& values) const {
  const auto given = context_.given(name);
  auto all = values;
  if (!given.empty() && std::find(all.begin(), all.end(), given) == all.end()) all.push_back(given);
  return wire::array_of(all, [&](const Json& value) { return Json{{"value", value}, {"chosen", value == given}}; });
}

void View::offer_platforms() {
  const auto platforms =
      service::list_platforms(context_.service, context_.call).value_or(std::vector<PlatformStatus>{});
  const auto names = wire::array_of(platforms, [](const PlatformStatus& status) { return status.platform; });
  data["platform_choices"] = choices("platform", names);
}

void View::link_pages(const char* collection, std::int64_t size, const std::string& cursor) {
  if (refusal_) return;
  const auto page_at = [&](const std::string& value) {
    return fmt::format("{}#{}", address_of(context_.request, {{cursor, value}}), collection);
  };
  const auto here = parse_integer(context_.given(cursor));
  const auto back = size > 0 && here > size ? std::to_string(*here - size) : "";
  const auto next = data[collection]["next"];
  data[collection]["paging"] = !here && next.is_null() ? Json{}
                                                       : Json{{"earlier", here ? page_at(back) : ""},
                                                              {"is_first", back.empty()},
                                                              {"later", next.is_null() ? "" : page_at(next)}};
}

Response View::show(std::string_view page, const std::string& title, int status) {
  if (refusal_) return std::move(*refusal_);
  data["title"] = join_present({shorten(title, 100), context_.call.project}, " · ");
  return page_response(page, data, context_.request, status_.value_or(status));
}

}  // namespace deflake::api::pages
