#pragma once

#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "util/json.hpp"

namespace deflake {

using JsonFields = std::vector<std::pair<const char*, nlohmann::json>>;

// An object with its fields in this order. nlohmann::ordered_json would do, but is a second library to compile.
inline std::string json_object_text(const JsonFields& fields) {
  std::string text = "{";
  for (const auto& [name, value] : fields)
    text.append(text.size() == 1 ? "\"" : ",\"").append(name).append("\":").append(json_text(value));
  return text + "}";
}

}  // namespace deflake
