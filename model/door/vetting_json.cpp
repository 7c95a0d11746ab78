#include "model/door/vetting_json.hpp"

#include "model/object_reader.hpp"
#include "model/runs/redaction.hpp"
#include "util/json.hpp"
#include "util/names.hpp"

namespace deflake {
namespace {

using nlohmann::json;

constexpr std::size_t most_vetting_items = 20'000;
constexpr std::size_t longest_vetting_text = 100'000;

json named_test(const Test& test) {
  json named{{"suite", test.suite}, {"name", test.name}, {"folder", test.folder}};
  if (test.id) named["test_id"] = test.id;
  return named;
}

Test read_named_test(ObjectReader& read) {
  return {.id = TestId{read.positive_integer("test_id").value_or(0)},
          .suite = read.text("suite", longest_vetting_text),
          .name = read.text("name", longest_vetting_text),
          .folder = read.text("folder", longest_vetting_text)};
}

Attempts read_letters(ObjectReader& read, std::string_view name) {
  auto letters = read.text(name, longest_vetting_text);
  if (letters.find_first_not_of("FP") != letters.npos) read.reject(name, "an F for each failure and a P for each pass");
  return letters;
}

std::string without_known_secrets(std::string text, std::size_t limit) {
  redact_known_shapes(text);
  return shorten(text, limit);
}

VettedTest read_vetted_test(ObjectReader& read) {
  const auto why = from_name<Suspicion>(read.text("why", 100));
  if (!why) read.reject("why", "one of " + join(names_of(Suspicion{}), ", "));
  return {read_named_test(read),
          why.value_or(Suspicion::flaked),
          read.flag("flaked_in_job"),
          read_letters(read, "repeats"),
          read_letters(read, "at_base"),
          without_known_secrets(read.text("message", longest_vetting_text), 2000),
          without_known_secrets(read.text("command", longest_vetting_text), 4000)};
}

Rename read_rename(ObjectReader& read) {
  Rename rename{.to = read_named_test(read)};
  rename.from.id = TestId{read.positive_integer("from").value_or(0)};
  if (!rename.from.id) read.reject("from", "the id of the test under its old name");
  return rename;
}

// `use` gets each element of the list with this name.
void for_each_in(ObjectReader& read, std::string_view name, const std::function<void(const json&)>& use) {
  const auto* const list = read.find(name);
  if (list == nullptr) return;
  if (!list->is_array() || list->size() > most_vetting_items)
    return read.reject(name, fmt::format("a list of at most {} items", most_vetting_items));
  std::for_each(list->begin(), list->end(), use);
}

template <class Item>
std::vector<Item> read_objects(ObjectReader& read, std::string_view name, Item (*read_item)(ObjectReader&)) {
  std::vector<Item> items;
  for_each_in(read, name, [&](const json& object) {
    ObjectReader inner{object};
    items.push_back(read_item(inner));
    if (inner.error()) read.refuse(fmt::format("{}[{}]: {}", name, items.size() - 1, inner.error()->detail));
  });
  return items;
}

}  // namespace

std::string vetting_json(const Vetting& vetting) {
  json out{{"renames", json::array()}, {"warnings", vetting.warnings}};
  if (vetting.at_the_door) out["tests"] = json::array();
  for (const auto& vetted : vetting.tests) {
    out["tests"]
        .emplace_back(named_test(vetted.test))
        .update({{"why", name_of(vetted.why)},
                 {"flaked_in_job", vetted.flaked_in_job},
                 {"repeats", vetted.repeats},
                 {"at_base", vetted.at_base},
                 {"message", shorten(vetted.message, longest_vetting_text)},
                 {"command", shorten(vetted.command, longest_vetting_text)}});
  }
  for (const auto& rename : vetting.renames)
    out["renames"].emplace_back(named_test(rename.to))["from"] = rename.from.id;
  return json_text(out);
}

Result<Vetting> parse_vetting(std::string_view text) {
  const auto object = parse_object(text);
  if (!object) return fail(Errc::invalid, "'vetting' must be an object with 'tests', 'renames' and 'warnings'");
  ObjectReader read{*object};
  Vetting vetting{read.find("tests") != nullptr, read_objects(read, "tests", read_vetted_test),
                  read_objects(read, "renames", read_rename)};
  for_each_in(read, "warnings", [&](const json& warning) {
    if (!warning.is_string()) return read.reject("warnings", "a list of sentences");
    vetting.warnings.push_back(without_known_secrets(replace_all(warning.get<std::string>(), {"\0", 1}, ""), 1000));
  });
  if (read.error()) return fail(Errc::invalid, "in 'vetting', {}", read.error()->detail);
  return vetting;
}

}  // namespace deflake
