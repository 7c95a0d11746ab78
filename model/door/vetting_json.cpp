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
  Vetting vetting{read.find("tests") != nullptr};
  read.objects("tests", most_vetting_items, [&](ObjectReader& one) { vetting.tests.push_back(read_vetted_test(one)); });
  read.objects("renames", most_vetting_items, [&](ObjectReader& one) { vetting.renames.push_back(read_rename(one)); });
  for (auto& warning : read.texts("warnings", most_vetting_items, longest_vetting_text))
    vetting.warnings.push_back(without_known_secrets(std::move(warning), 1000));
  if (read.error()) return fail(Errc::invalid, "in 'vetting', {}", read.error()->detail);
  return vetting;
}

}  // namespace deflake
