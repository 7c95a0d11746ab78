#include "api/pages/form_fields.hpp"

#include "api/pages/pages.hpp"
#include "api/pages/refill.hpp"
#include "service/projects/secrets.hpp"
#include "util/regex.hpp"

namespace deflake::api::pages {
namespace {

// The page that the form is on, if its sender may still see it.
std::optional<Response> page_of_form(const Context& context) {
  const auto address = own_address(field(context, "back"));
  if (address == "/") return std::nullopt;
  const auto mark = std::min(address.find('?'), address.size());
  auto request = context.request;
  request.method = "GET";
  request.path.clear();
  request.query.clear();
  request.project.clear();
  for (const auto segment : split(std::string_view{address}.substr(0, mark), "/"))
    request.path.push_back(percent_decode(segment));
  for (const auto pair : split(std::string_view{address}.substr(mark), "?&")) {
    if (const auto equals = pair.find('='); equals != pair.npos)
      request.query.emplace_back(percent_decode(pair.substr(0, equals)), percent_decode(pair.substr(equals + 1)));
  }
  const auto found = find_route(request);
  const auto* const route = std::get_if<const Route*>(&found);
  if (route == nullptr || admit(**route, request, context.server)) return std::nullopt;
  auto page = handle(**route, request, context.server);
  return page.status == 200 ? std::optional{std::move(page)} : std::nullopt;
}

}  // namespace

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

std::string own_address(const std::string& wanted) {
  static const RE2 own{R"(^/(?:projects/|tokens)[\w%.~/?&=-]*$)"};
  return finds(own, wanted) ? wanted : "/";
}

Response submit(const Context& context, Handler handler, const Json& body, std::string_view done,
                const std::optional<std::string>& back) {
  context.request.body = wire::dump(body);
  auto response = handler(context);
  if (response.status >= 400) return response;
  const auto address = own_address(back.value_or(field(context, "back")));
  return see_other(address == "/" ? address
                                  : fmt::format("{}{}done={}", address, contains(address, "?") ? '&' : '?', done));
}

Response take_form(const Route& route, const Context& context) {
  const auto& request = context.request;
  const auto action = "/" + join(request.path, "/");
  const auto answer = [&] { return route.handler(context); };
  const auto key = service::sha256(
      fmt::format("{}\n{}\n{}\n{}", request.identity.name, request.identity.token, action, request.body));
  auto response =
      field(context, "once").empty() ? answer() : context.server.forms.answer_once(key, request.now, answer);
  if (response.content_type != "application/problem+json" || response.status >= 500) return response;
  auto page = page_of_form(context);
  if (!page) return response;
  page->status = response.status;
  page->body = refill(page->body, action, request.form, Json::parse(response.body).at("detail"));
  return std::move(*page);
}

}  // namespace deflake::api::pages
