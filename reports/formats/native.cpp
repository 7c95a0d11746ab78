#include <list>

#include "model/causes/recipe_text.hpp"
#include "model/door/vetting_json.hpp"
#include "model/runs/run_parameters.hpp"
#include "reports/builder.hpp"
#include "reports/console.hpp"
#include "reports/formats/shared/durations.hpp"
#include "reports/formats/shared/json.hpp"
#include "reports/lookalikes.hpp"
#include "reports/namesakes.hpp"

namespace deflake::reports {
namespace {

constexpr auto result_fields =
    std::to_array<std::string_view>({"name", "status", "suite", "duration", "message", "trace", "file", "selector",
                                     "variant", "folder", "isolated", "cached", "definition"});

std::optional<Outcome> outcome_of(std::string_view status) {
  if (status == "passed") return Outcome::passed;
  const auto word = to_lower(trim(status));
  if (is_among(word, {"passed", "pass", "ok", "success", "succeeded"})) return Outcome::passed;
  if (is_among(word, {"failed", "fail", "failure", "error", "errored", "not ok"})) return Outcome::failed;
  if (is_among(word, {"skipped", "skip", "ignored", "disabled", "pending"})) return Outcome::skipped;
  return std::nullopt;
}

// One element of "results".
class ResultReader {
 public:
  ResultReader(std::string_view kind, std::size_t number, Builder& out) : kind_{kind}, number_{number}, out_{out} {}

  void read(Json result) {
    if (!result.is_object()) return refuse("must be an object with a 'name' and a 'status'");
    for (const auto [key, value] : fields_of(result)) {
      if (!value.is_null()) read_field(key, value);
    }
    if (trim(execution_.name).empty()) return refuse("has no 'name'");
    if (status_.empty()) return refuse("has no 'status': use passed, failed, error or skipped");
    const auto outcome = outcome_of(status_);
    if (!outcome) {
      return refuse(fmt::format("has the unknown 'status' {}: use passed, failed, error or skipped", quote(status_)));
    }
    execution_.outcome = *outcome;
    execution_.is_error = outcome == Outcome::failed && contains(to_lower(status_), "error");
    out_.report().explains_exit_code |= outcome == Outcome::failed;
    if (!definition_.empty()) execution_.source = source_of(definition_);
    out_.add(execution_);
  }

 private:
  void read_field(std::string_view key, Json value) {
    if (key == "name") return read_text(key, value, execution_.name);
    if (key == "status") return read_text(key, value, status_);
    if (key == "suite") return read_text(key, value, execution_.suite);
    if (key == "duration") return read_duration(value);
    if (key == "message") return read_text(key, value, execution_.message);
    if (key == "trace") return read_text(key, value, execution_.trace);
    if (key == "file") return read_text(key, value, execution_.file);
    if (key == "selector") return read_text(key, value, execution_.selector);
    if (key == "variant") return read_text(key, value, execution_.variant);
    if (key == "folder") return read_text(key, value, execution_.folder);
    if (key == "isolated") return read_boolean(key, value, execution_.isolated);
    if (key == "cached") return read_boolean(key, value, execution_.replayed);
    if (key == "definition") return read_text(key, value, definition_);
    if (const auto plain = to_lower(trim(key)); plain != key) return read_field(plain, value);
    read_unknown(key);
  }

  // Results that lost their suite, variant or platform would be taken for attempts of one test.
  void read_unknown(std::string_view key) {
    if (key == "platform" || key == "commit") {
      return refuse(fmt::format("has its own '{}', which describes a whole run: upload one run for each", key));
    }
    if (key == "classname" || key == "class") return refuse(fmt::format("has '{}': name that field 'suite'", key));
    constexpr auto identifying = std::to_array<std::string_view>({"suite", "variant", "isolated"});
    if (const auto meant = likely_meant(key, identifying)) {
      return refuse(fmt::format("has the unknown field {}. Did you mean '{}'?", quote(key), *meant));
    }
    if (out_.report().warnings.size() < 5) {
      out_.warn(
          fmt::format("The field {} of results was ignored. They take {}", quote(key), join(result_fields, ", ")));
    }
  }

  void read_text(std::string_view key, Json value, std::string_view& target) {
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS) {
      auto converted = scalar_text(value);
      if (!converted) return refuse(fmt::format("has a '{}' that is not text", key));
      text = converted_.emplace_back(std::move(*converted));
    }
    if (!target.empty() && target != text) return refuse(fmt::format("has two different values for '{}'", key));
    target = text;
  }

  void read_duration(Json value) {
    if (double seconds = 0; value.get(seconds) == simdjson::SUCCESS) {
      execution_.duration_ms = to_milliseconds(seconds);
      return;
    }
    const auto text = scalar_text(value);
    if (text && trim(*text).empty()) return;
    const auto seconds = parse_seconds(text.value_or(""));
    if (!seconds)
      refuse(fmt::format("has the 'duration' {}, which is no number of seconds", quote(simdjson::minify(value))));
    execution_.duration_ms = to_milliseconds(seconds);
  }

  void read_boolean(std::string_view key, Json value, bool& target) {
    const auto given = parse_boolean(trim(scalar_text(value).value_or("")));
    if (!given) refuse(fmt::format("has {} '{}' that is neither true nor false", key == "isolated" ? "an" : "a", key));
    target = given.value_or(false);
  }

  void refuse(std::string_view what) {
    const auto name = execution_.name.empty() ? "" : fmt::format(" ({})", quote(execution_.name));
    const auto where = kind_ == "line" ? fmt::format("line {}", number_) : fmt::format("{}[{}]", kind_, number_);
    out_.refuse(Errc::invalid, fmt::format("{}{} {}", where, name, what));
  }

  std::string_view kind_;
  std::size_t number_;
  Builder& out_;
  Execution execution_;
  std::string_view status_;
  std::string_view definition_;
  std::list<std::string> converted_;
};

void read_results(Json results, Builder& out) {
  if (!results.is_array()) return out.refuse(Errc::invalid, "'results' must be an array");
  std::size_t index = 0;
  for (const auto result : elements_of(results)) {
    if (out.refused()) return;
    ResultReader{"results", index++, out}.read(result);
  }
}

std::optional<std::string> parameter_text(Json value) {
  if (!value.is_array()) return scalar_text(value);
  std::vector<std::string> pieces;
  for (const auto element : elements_of(value)) pieces.push_back(scalar_text(element).value_or("?"));
  return join(pieces, ",");
}

void read_parameter(const std::string& name, Json value, Builder& out) {
  if (std::ranges::count(run_parameter_names, name) == 0) {
    if (const auto meant = likely_meant(name, run_parameter_names)) {
      return out.refuse(Errc::malformed,
                        fmt::format("{} is no parameter of a run. Did you mean '{}'?", quote(name), *meant));
    }
    return out.warn(fmt::format("The field {} is no parameter of a run, and was ignored", quote(name)));
  }
  const auto text = name == "fixes" ? parameter_text(value) : scalar_text(value);
  if (!text) return out.refuse(Errc::malformed, fmt::format("'{}' must be text or a number", name));
  if (trim(*text).empty()) return;
  if (out.report().parameters.try_emplace(name, *text).first->second != *text) {
    out.refuse(Errc::malformed, fmt::format("'{}' is given twice, with different values", name));
  }
}

void read_problems(Json problems, Builder& out) {
  if (!problems.is_array()) return out.refuse(Errc::invalid, "'problems' must be an array of sentences");
  for (const auto problem : elements_of(problems)) {
    out.problem(without_escapes(scalar_text(problem).value_or(simdjson::minify(problem))));
  }
}

// No result is refused for it.
void read_recipe(Json value, Builder& out) {
  auto recipe = parse_recipe_text(simdjson::minify(value));
  recipe ? void(out.report().recipe = std::move(*recipe))
         : out.warn("The run cannot be replayed: " + recipe.error().detail);
}

void read_document(Json document, Builder& out) {
  for (const auto [key, value] : fields_of(document)) {
    const auto name = to_lower(trim(key));
    if (value.is_null()) continue;
    if (name == "results") {
      read_results(value, out);
    } else if (name == "problems") {
      read_problems(value, out);
    } else if (name == "retries" && value.is_bool()) {
      out.report().is_retries = value.get_bool().value();
    } else if (name == "vetting") {
      auto vetting = parse_vetting(simdjson::minify(value));
      vetting ? void(out.report().vetting = std::move(*vetting)) : out.refuse(vetting.error());
    } else if (name == "recipe") {
      read_recipe(value, out);
    } else {
      read_parameter(name, value, out);
    }
  }
}

bool has_field(Json value, std::string_view name) {
  if (!value.is_object()) return false;
  const auto fields = fields_of(value);
  for (auto field = fields.begin(); field != fields.end(); ++field) {
    if (equals_ignoring_case(trim(field.key()), name)) return true;
  }
  return false;
}

bool is_result(Json value) { return has_field(value, "name") || has_field(value, "status"); }

// Whether it is an object with "results", an array of results, or one result.
bool is_native(Json document) {
  if (has_field(document, "results")) return true;
  if (document.is_array() && elements_of(document).size() == 0) return true;
  const Json first = document.is_array() ? *elements_of(document).begin() : document;
  return has_field(first, "name") && has_field(first, "status");
}

void read_native(Json document, Builder& out) {
  if (document.is_array()) return read_results(document, out);
  if (!document.is_object() || !has_field(document, "results")) return ResultReader{"line", 1, out}.read(document);
  read_document(document, out);
}

// A result on each line. The first may hold the run's parameters instead.
void read_native_lines(std::string_view text, Builder& out) {
  JsonParser parser{out.options().limits};
  const auto whole = text;
  bool recognised = false;
  for (std::size_t number = 1; !text.empty() && !out.refused(); ++number) {
    const auto line = trim(take_line(text));
    if (line.empty()) continue;
    const auto value = parser.parse(line);
    if (!value) return out.refuse(parser.explain(line, number));
    const bool describes_run = !recognised && has_field(*value, "commit") && !is_result(*value);
    if (!recognised && !describes_run && !is_result(*value) && !has_field(*value, "results")) {
      return out.refuse(refuse_json_lines(whole, number));
    }
    recognised = true;
    if (describes_run || has_field(*value, "results")) {
      read_document(*value, out);
    } else {
      ResultReader{"line", number, out}.read(*value);
    }
  }
}

}  // namespace

extern const Format native_format{.name = "native",
                                  .dialect = {"deflake", Repeats::attempts, advice_to_rename},
                                  .json = {is_native, read_native, read_native_lines}};

}  // namespace deflake::reports
