#include "model/causes/causes_json.hpp"

#include "model/causes/recipe_text.hpp"
#include "model/object_reader.hpp"
#include "model/runs/redaction.hpp"
#include "util/names.hpp"
#include "util/regex.hpp"

namespace deflake {
namespace {

using nlohmann::json;

constexpr std::size_t longest_word = 200'000;
constexpr std::size_t most_words = 10'000;
constexpr std::size_t most_in_an_order = 2'000'000;
constexpr std::int64_t most_counted = 1'000'000;

// As text, because JavaScript cannot hold 64 bits in a number.
json seeds_json(const Seeds& seeds) {
  auto out = json::object();
  for (const auto& [kind, value] : seeds) out[std::string{name_of(kind)}] = std::to_string(value);
  return out;
}

// A kind that a later release adds is passed over.
Seeds read_seeds(ObjectReader& read) {
  Seeds seeds;
  read.object("seeds", [&](ObjectReader& inner) {
    for (const auto name : names_of(SeedKind{})) {
      if (const auto value = inner.integer(name, INT64_MIN, INT64_MAX)) seeds[*from_name<SeedKind>(name)] = *value;
    }
  });
  return seeds;
}

json tests_json(const std::vector<Test>& tests) {
  auto out = json::array();
  for (const auto& test : tests) {
    auto& named = out.emplace_back(json{{"suite", test.suite}, {"name", test.name}});
    for (const auto& [key, text] :
         {std::pair{"file", &test.file}, {"selector", &test.selector}, {"folder", &test.folder}}) {
      if (!text->empty()) named[key] = *text;
    }
  }
  return out;
}

std::vector<Test> read_tests(ObjectReader& read, std::string_view name, std::size_t most) {
  std::vector<Test> tests;
  read.objects(name, most, [&](ObjectReader& test) {
    tests.push_back({{},
                     test.text("suite", longest_word),
                     test.text("name", longest_word),
                     test.text("file", longest_word),
                     test.text("selector", longest_word),
                     test.text("folder", longest_word)});
  });
  return tests;
}

json tally_json(const Counts& counts) { return {{"passed", counts.passed}, {"failed", counts.failed}}; }

Counts read_tally(ObjectReader& read) {
  return {read.integer("passed", 0, most_counted).value_or(0), read.integer("failed", 0, most_counted).value_or(0)};
}

json conditions_json(const Conditions& conditions) {
  return {{"whole", conditions.whole},
          {"after", tests_json(conditions.after)},
          {"seeds", seeds_json(conditions.seeds)},
          {"time_zone", conditions.time_zone},
          {"date", conditions.date},
          {"load", name_of(conditions.load)}};
}

Conditions read_conditions(ObjectReader& read) {
  Conditions conditions{.whole = read.flag("whole"),
                        .after = read_tests(read, "after", most_words),
                        .seeds = read_seeds(read),
                        .time_zone = read.text("time_zone", 100),
                        .date = read.text("date", 100),
                        .load = read.word<Load>("load").value_or(Load::none)};
  if (const auto sound = check_clock(conditions); !sound) read.refuse(sound.error().detail);
  return conditions;
}

std::string public_text(ObjectReader& read, std::string_view name) {
  auto text = read.text(name, longest_word);
  redact_known_shapes(text);
  return text;
}

}  // namespace

Result<void> check_clock(const Conditions& conditions) {
  static const RE2 zone{R"(^(?:[A-Za-z][\w+:,-]*(?:/[\w+-]+)*)?$)"};
  static const RE2 date{R"(^(?:\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)?$)"};
  if (!finds(zone, conditions.time_zone))
    return fail(Errc::malformed, "the time zone {} is not like Asia/Tokyo", quote(conditions.time_zone));
  if (!finds(date, conditions.date))
    return fail(Errc::malformed, "the date {} is not like '2028-02-29 12:00:00'", quote(conditions.date));
  return {};
}

json recipe_json(const Recipe& recipe) {
  auto workers = json::array();
  for (const auto& worker : recipe.workers)
    workers.push_back({{"seeds", seeds_json(worker.seeds)}, {"tests", tests_json(worker.tests)}});
  return {{"command", recipe.command}, {"runner", recipe.runner},           {"reports", recipe.reports},
          {"folder", recipe.folder},   {"seeds", seeds_json(recipe.seeds)}, {"workers", std::move(workers)}};
}

Result<Recipe> parse_recipe(const json& object) {
  ObjectReader read{object};
  Recipe recipe{read.texts("command", most_words, longest_word), read.text("runner", 100),
                read.texts("reports", most_words, longest_word), read.text("folder", 4096), read_seeds(read)};
  read.objects("workers", most_in_an_order, [&](ObjectReader& worker) {
    recipe.workers.push_back({read_seeds(worker), read_tests(worker, "tests", most_in_an_order)});
  });
  if (read.error()) return fail(Errc::invalid, "in 'recipe', {}", read.error()->detail);
  return recipe;
}

Result<Recipe> parse_recipe_text(std::string_view text) { return parse_object(text).and_then(parse_recipe); }

json diagnosis_json(const Diagnosis& diagnosis) {
  json out{{"cause", diagnosis.cause ? json(name_of(*diagnosis.cause)) : json{}},
           {"tests", tests_json(diagnosis.tests)},
           {"summary", diagnosis.summary},
           {"reproduce", diagnosis.reproduce.empty() ? json{} : json(diagnosis.reproduce)},
           {"reproducer", conditions_json(diagnosis.reproducer)},
           {"reproduced", tally_json(diagnosis.reproduced)},
           {"control", tally_json(diagnosis.control)},
           {"message", diagnosis.message},
           {"leaves_files", diagnosis.leaves_files},
           {"is_its_flake", diagnosis.is_its_flake},
           {"finished", diagnosis.finished},
           {"launches", diagnosis.launches},
           {"not_tried", diagnosis.not_tried},
           {"platform", diagnosis.platform},
           {"commit", diagnosis.commit}};
  if (diagnosis.id) out.update({{"id", diagnosis.id}, {"time", format_time(diagnosis.time)}});
  return out;
}

Result<Diagnosis> parse_diagnosis(const json& object) {
  ObjectReader read{object};
  Diagnosis diagnosis{.cause = read.word<FlakeCause>("cause"),
                      .tests = read_tests(read, "tests", most_words),
                      .message = public_text(read, "message"),
                      .leaves_files = read.flag("leaves_files"),
                      .finished = read.flag("finished"),
                      .launches = read.integer("launches", 0, most_counted).value_or(0),
                      .summary = public_text(read, "summary"),
                      .not_tried = read.texts("not_tried", 20, 1000),
                      .reproduce = public_text(read, "reproduce"),
                      .platform = to_lower(trim(read.text("platform", 500))),
                      .commit = read.text("commit", 500),
                      .id = DecisionId{read.positive_integer("id").value_or(0)},
                      .time = read.time("time").value_or(TimePoint{}),
                      .is_its_flake = read.flag("is_its_flake")};
  read.object("reproducer", [&](ObjectReader& inner) { diagnosis.reproducer = read_conditions(inner); });
  read.object("reproduced", [&](ObjectReader& inner) { diagnosis.reproduced = read_tally(inner); });
  read.object("control", [&](ObjectReader& inner) { diagnosis.control = read_tally(inner); });
  if (diagnosis.platform.empty()) read.reject("platform", "the platform on which it was diagnosed");
  if (diagnosis.summary.empty()) read.reject("summary", "the sentences that tell of it");
  if (read.error()) return fail(*read.error());
  return diagnosis;
}

json trial_json(const FixTrial& trial) {
  auto out = tally_json(trial.counts);
  out.update({{"platform", trial.platform},
              {"commit", trial.commit},
              {"pr", trial.pr ? json(*trial.pr) : json{}},
              {"diagnosis", trial.diagnosis ? json(trial.diagnosis) : json{}},
              {"passes_needed", trial.passes_needed},
              {"proved", trial.is_proof()}});
  return out;
}

Result<TrialRequest> parse_trial(const json& object) {
  ObjectReader read{object};
  TrialRequest request{{.platform = to_lower(trim(read.text("platform", 500))),
                        .commit = read.text("commit", 500),
                        .pr = read.positive_integer("pr"),
                        .diagnosis = DecisionId{read.positive_integer("diagnosis").value_or(0)},
                        .counts = read_tally(read),
                        .passes_needed = read.positive_integer("passes_needed").value_or(0)},
                       read.text("branch", 500),
                       read.text("key", 100)};
  if (request.trial.platform.empty()) read.reject("platform", "the platform on which it ran");
  if (request.trial.commit.empty()) read.reject("commit", "the commit at which it ran");
  if (read.error()) return fail(*read.error());
  return request;
}

}  // namespace deflake
