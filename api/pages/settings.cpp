#include "api/pages/form_fields.hpp"
#include "api/pages/pages.hpp"

namespace deflake::api::pages {
namespace {

std::string as_typed(const Json& value) { return setting_as_text(nlohmann::json(value)); }

Response integrations_page(const Context& context, const Json& tried) {
  View view{context, "integrations"};
  view.fetch("channels", get_channels, {});
  auto jobs = Json::array();
  for (const auto& [state, handler] :
       {std::pair{"unstable", &get_unstable_jobs}, std::pair{"disabled", &get_disabled_jobs}}) {
    view.fetch(state, handler, {});
    for (const auto& item : view.data[state].items())
      jobs.push_back({{"job", item.key()},
                      {"state", state},
                      {"author", item.value()[0]},
                      {"number", item.value()[1]},
                      {"url", item.value()[2]}});
  }
  view.data.update({{"jobs", jobs}, {"tried", tried}, {"downloads", view.downloads("/channels", {})}});
  return view.show("integrations", "Integrations");
}

}  // namespace

Response show_settings(const Context& context) {
  View view{context, "settings"};
  if (!view.fetch("all", get_settings, {})) return view.show("settings", "");
  auto topics = Json::array();
  for (auto& setting : view.data["all"]["details"]) {
    if (topics.empty() || topics.back()["topic"] != setting["topic"])
      topics.push_back({{"topic", setting["topic"]}, {"settings", Json::array()}});
    const auto value = setting["value"];
    setting.update({{"control", value.is_boolean()      ? "choice"
                                : value.is_structured() ? "area"
                                                        : "line"},
                    {"value", as_typed(value)},
                    {"default", as_typed(setting["default"])},
                    {"saved", setting["name"] == context.given("done")}});
    if (auto& change = setting["changed"]; !change.is_null())
      change["was"] = setting["name"] == "secret_patterns" ? "" : as_typed(change["was"]);
    topics.back()["settings"].push_back(std::move(setting));
  }
  view.data.update({{"all", nullptr}, {"topics", topics}});
  return view.show("settings", "Settings");
}

Response submit_setting(const Context& context) {
  const auto name = field(context, "name");
  const auto value =
      field(context, "reset").empty() ? setting_from_text(name, field(context, "value")) : nlohmann::json{};
  if (!value) return problem(value.error());
  return submit(context, change_settings, {{name, Json(*value)}}, fmt::format("{0}#{0}", percent_encode(name)));
}

Response show_integrations(const Context& context) { return integrations_page(context, nullptr); }

Response submit_test_message(const Context& context) {
  const Parameters query{{"name", field(context, "name")}};
  auto response = post_test_message(context.with(query));
  if (response.status != 200) return response;
  return integrations_page(context, wire::joined(Json::parse(response.body), {{"name", query.at("name")}}));
}

}  // namespace deflake::api::pages
