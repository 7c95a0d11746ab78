#include "client/supplement.hpp"

#include <nlohmann/json.hpp>

#include "model/causes/causes_json.hpp"
#include "model/door/vetting_json.hpp"
#include "reports/builder.hpp"
#include "util/json.hpp"

namespace deflake::client {

std::size_t Supplement::add(const Report& report, bool isolated, const detectors::TestNames* tests) {
  const auto before = results_.size();
  for (const auto& test : report.executions) {
    if (test.outcome == Outcome::skipped || test.replayed) continue;
    if (tests != nullptr && !tests->contains(detectors::name_of_test(test))) continue;
    nlohmann::json result{{"name", test.name}, {"status", test.outcome == Outcome::passed ? "passed" : "failed"}};
    for (const auto& [key, text] : {std::pair{"suite", test.suite},
                                    {"variant", test.variant},
                                    {"folder", test.folder},
                                    {"file", test.file},
                                    {"selector", test.selector},
                                    {"message", test.message},
                                    {"trace", test.trace}}) {
      if (!text.empty()) result[key] = text;
    }
    if (test.duration_ms != unknown_duration) result["duration"] = test.duration_ms / 1000.0;
    if (isolated) result["isolated"] = true;
    results_.push_back(json_text(result));
  }
  return results_.size() - before;
}

void Supplement::add_problems(const Words& problems, std::string_view prefix) {
  for (const auto& problem : problems) reports::add_note(problems_, std::string{prefix} + problem);
}

File Supplement::file() const {
  const bool has_vetting = vetting.at_the_door || !vetting.renames.empty();
  return {
      "deflake.json",
      fmt::format(R"({{"retries": true, "problems": {}, {}{}"results": [{}]}})", json_text(nlohmann::json(problems_)),
                  recipe ? fmt::format(R"("recipe": {}, )", json_text(recipe_json(*recipe))) : "",
                  has_vetting ? fmt::format(R"("vetting": {}, )", vetting_json(vetting)) : "", join(results_, ",\n"))};
}

}  // namespace deflake::client
