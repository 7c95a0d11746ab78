#include "reports/builder.hpp"
#include "reports/formats/shared/durations.hpp"
#include "reports/formats/shared/json.hpp"

namespace deflake::reports {
namespace {

// A member that may be absent.
using JsonField = simdjson::simdjson_result<Json>;

std::vector<Json> elements_in(JsonField field) {
  std::vector<Json> elements;
  if (simdjson::dom::array array; field.get(array) == simdjson::SUCCESS) {
    for (const auto element : array) elements.push_back(element);
  }
  return elements;
}

std::string suite_of(Json test) {
  std::vector<std::string_view> names;
  for (const auto name : elements_in(test["suite"])) {
    if (name.is_string()) names.push_back(name.get_string().value());
  }
  const auto suite = names.empty() ? std::string{string_member(test, "suite")} : join(names, " > ");
  auto file = string_member(test, "filePath");
  if (file.starts_with('/') || contains(file, ":\\")) file = base_name(file);  // The rest names the machine.
  return join_present({contains(suite, file) ? "" : file, suite}, " > ");
}

std::int64_t integer_in(JsonField field) {
  Json value;
  if (field.get(value) != simdjson::SUCCESS) return -1;
  return parse_integer(scalar_text(value).value_or("")).value_or(-1);
}

void describe(Execution& execution, Json attempt) {
  execution.message = string_member(attempt, "message");
  execution.trace = string_member(attempt, "trace");
  double milliseconds = -1000;
  const bool timed = attempt["duration"].get(milliseconds) == simdjson::SUCCESS;
  execution.duration_ms = timed ? to_milliseconds(milliseconds / 1000) : unknown_duration;
}

// Some reporters list the final attempt in retryAttempts too, so `retries` decides where it is given.
void add_retries(Execution earlier, Json test, Builder& out) {
  const auto attempts = elements_in(test["retryAttempts"]);
  auto retries = integer_in(test["retries"]);
  if (retries < 0) {
    retries =
        std::ranges::count_if(attempts, [](Json attempt) { return string_member(attempt, "status") == "failed"; });
  }
  earlier.outcome = Outcome::failed;
  for (std::int64_t index = 0; index < retries && !out.refused(); ++index) {
    describe(earlier, index < std::ssize(attempts) ? attempts[index] : test);
    out.add(earlier);
  }
}

void read_test(Json test, std::size_t index, Builder& out) {
  const auto name = trim(string_member(test, "name"));
  const auto status = to_lower(string_member(test, "status"));
  if (name.empty() || !is_among(status, {"passed", "failed", "skipped", "pending", "other"})) {
    return out.refuse(Errc::invalid, fmt::format("results.tests[{}] needs a 'name', and a 'status' of passed, failed, "
                                                 "skipped, pending or other",
                                                 index));
  }
  const auto suite = suite_of(test);
  const auto variant = join_present({string_member(test, "browser"), string_member(test, "device")}, "/");
  Execution last{.suite = suite,
                 .name = name,
                 .variant = variant,
                 .file = string_member(test, "filePath"),
                 .source = out.next_source(),
                 .outcome = status == "passed"   ? Outcome::passed
                            : status == "failed" ? Outcome::failed
                                                 : Outcome::skipped};
  add_retries(last, test, out);
  describe(last, test);
  out.report().explains_exit_code |= last.outcome == Outcome::failed;
  out.add(last);
}

bool is_ctrf(Json document) {
  return document["results"]["tests"].is_array() || string_member(document, "reportFormat") == "CTRF";
}

void read_ctrf(Json document, Builder& out) {
  if (!document["results"]["tests"].is_array()) return out.refuse(Errc::invalid, "CTRF needs the array results.tests");
  std::size_t index = 0;
  for (const auto test : elements_in(document["results"]["tests"])) read_test(test, index++, out);
  if (integer_in(document["results"]["summary"]["failed"]) > 0 && out.report().counts.failed == 0) {
    out.problem("The report's summary claims a failure that no test shows");
  }
}

}  // namespace

extern const Format ctrf_format{
    .name = "ctrf",
    .dialect = {"CTRF", Repeats::other_tests,
                "Have the reporter write filePath and suite, and give each test its own name"},
    .json = {is_ctrf, read_ctrf}};

}  // namespace deflake::reports
