#include "api/routes.hpp"

#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "api/pages/pages.hpp"
#include "tests/support/catch.hpp"
#include "util/embedded.hpp"
#include "util/text.hpp"

namespace deflake::api {
namespace {

using nlohmann::json;

// "get /path" to the names of its query parameters.
using Operations = std::map<std::string, std::set<std::string>>;

Operations documented() {
  const auto file = json::parse(embedded_api_files().front().content);
  Operations operations;
  for (const auto& path : file.at("paths").items()) {
    for (const auto& method : path.value().items()) {
      auto& names = operations[method.key() + " " + path.key()];
      for (auto parameter : method.value().value("parameters", json::array())) {
        if (parameter.contains("$ref"))
          parameter = file.at(json::json_pointer{parameter.at("$ref").get<std::string>().substr(1)});
        if (parameter.at("in") == "query") names.insert(parameter.at("name").get<std::string>());
      }
    }
  }
  return operations;
}

TEST_CASE("the OpenAPI file and the route table have the same operations and parameters") {
  auto operations = documented();
  for (const auto& route : routes()) {
    if (route.is_page) continue;
    const auto name = fmt::format("{} {}", to_lower(route.method), route.path);
    CAPTURE(name);
    REQUIRE(operations.contains(name));
    CHECK(operations.at(name) == std::set<std::string>{route.parameters.begin(), route.parameters.end()});
    operations.erase(name);
  }
  for (const auto& [name, parameters] : operations) FAIL_CHECK(name << " has no route");
}

}  // namespace
}  // namespace deflake::api
