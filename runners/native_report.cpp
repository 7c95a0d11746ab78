#include "runners/native_report.hpp"

#include <nlohmann/json.hpp>

#include "util/json.hpp"

namespace deflake::runners {

std::string NativeReport::text() const {
  auto results = nlohmann::json::array();
  for (const auto& entry : entries) {
    const auto* const if_run = entry.outcome == Outcome::passed ? "passed" : "failed";
    auto& result =
        results.emplace_back(nlohmann::json{{"suite", entry.suite},
                                            {"name", entry.name},
                                            {"status", entry.outcome == Outcome::skipped ? "skipped" : if_run}});
    for (const auto& [key, text] : {std::pair{"message", &entry.message},
                                    {"trace", &entry.trace},
                                    {"file", &entry.file},
                                    {"definition", &entry.definition}}) {
      if (!text->empty()) result[key] = *text;
    }
    if (entry.seconds) result["duration"] = *entry.seconds;
    if (entry.cached) result["cached"] = true;
  }
  return json_text(nlohmann::json{{"results", results}, {"problems", problems}});
}

}  // namespace deflake::runners
