#include "runners/ctest/presets.hpp"

#include <set>

#include <nlohmann/json.hpp>

#include "util/regex.hpp"

namespace deflake::runners::ctest {
namespace {

using nlohmann::json;
using Presets = std::map<std::string, json>;

std::string expanded(const json& value, const std::string& name, const Machine& machine) {
  static const RE2 variable{R"((\$p?env\{(\w+)\}))"};
  const auto source = std::filesystem::current_path();
  auto text = value.is_string() ? value.get<std::string>() : "";
  const auto given = text;
  re2::StringPiece rest{given};
  for (std::string macro, key; RE2::FindAndConsume(&rest, variable, &macro, &key);)
    text = replace_all(text, macro, machine.variable(key));
  text = replace_all(text, "${sourceDir}", source.string());
  text = replace_all(text, "${sourceParentDir}", source.parent_path().string());
  text = replace_all(text, "${sourceDirName}", source.filename().string());
  return replace_all(replace_all(text, "${presetName}", name), "${dollar}", "$");
}

Presets read_all(const Machine& machine) {
  Presets presets;
  std::set<std::filesystem::path> seen;
  for (std::vector<std::filesystem::path> files{"CMakePresets.json", "CMakeUserPresets.json"}; !files.empty();) {
    const auto path = files.back().lexically_normal();
    files.pop_back();
    const auto file =
        json::parse(seen.insert(path).second ? machine.content_of(path.generic_string()) : "", nullptr, false, true);
    if (!file.is_object()) continue;
    for (const auto& other : file.value("include", json{}))
      files.push_back(path.parent_path() / expanded(other, "", machine));
    for (const auto& preset : file.value("testPresets", json{})) {
      if (preset.contains("name")) presets[expanded(preset["name"], "", machine)] = preset;
    }
  }
  return presets;
}

// A preset's own value wins, and then that of its first parent to have one.
json inherited(Presets presets, const std::string& name, const std::string& field) {
  const json::json_pointer pointer{field};
  for (Words waiting{name}; !waiting.empty();) {
    const auto preset = std::exchange(presets[waiting.back()], json::object());
    waiting.pop_back();
    if (!preset.is_object()) continue;
    if (preset.contains(pointer)) return preset[pointer];
    const auto place = std::ssize(waiting);
    for (const auto& parent : preset.value("inherits", json{})) {
      if (parent.is_string()) waiting.insert(waiting.begin() + place, parent.get<std::string>());
    }
  }
  return {};
}

}  // namespace

Preset read_preset(const std::string& name, const Machine& machine) {
  if (name.empty()) return {};
  const auto presets = read_all(machine);
  const auto text = [&](const std::string& field) { return expanded(inherited(presets, name, field), name, machine); };
  return {text("/filter/exclude/name"), text("/output/outputJUnitFile"), text("/output/outputLogFile"),
          !inherited(presets, name, "/filter/include/index").is_null()};
}

}  // namespace deflake::runners::ctest
