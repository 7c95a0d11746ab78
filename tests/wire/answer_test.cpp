#include "wire/answer.hpp"

#include <string>

#include "detectors/verdicts/retries.hpp"
#include "tests/support/catch.hpp"
#include "wire/responses.hpp"

namespace deflake::wire {
namespace {

RunAnswer an_answer() {
  return {.run = {.id = 7_run, .counts = {3, 2, 1}},
          .problems = {"It crashed"},
          .failures = {{{4_test, "a", "b"},
                        {.variant = "py3", .message = "boom", .flakiness = Flakiness::flaky},
                        {Cause::known_flake, true, "As ever", 2}},
                       {{5_test, "a", "c"}, {}, {Cause::new_failure, false, "New"}}},
          .decisions = {{.action = Action::widen, .reason = "Flaky", .test = {4_test, "a", "b"}}},
          .warnings = {"Odd"}};
}

}  // namespace

TEST_CASE("a client reads the answer that the server writes") {
  const auto text = to_json(an_answer(), {"http://d"});
  const auto read = parse_answer(text).value();
  CHECK((read.json == text && read.url == "http://d/runs/7" && !read.run.ok && read.run.counts == Counts{3, 2, 1}));
  CHECK((read.problems == an_answer().problems && read.warnings == an_answer().warnings));
  REQUIRE(read.failures.size() == 2);
  const auto& [test, failure, judgement] = read.failures[0];
  CHECK((test.suite == "a" && test.name == "b" && read.url_of(test) == "http://d/tests/4"));
  CHECK((failure.variant == "py3" && failure.message == "boom" && detectors::passed_only_alone(failure)));
  CHECK((judgement.cause == Cause::known_flake && judgement.excused && judgement.reason == "As ever" &&
         judgement.attempts_to_settle == 2));
  CHECK((read.cause_of(1) == "new" && !read.failures[1].judgement.excused &&
         !detectors::passed_only_alone(read.failures[1].failure)));
  CHECK((read.decisions.at(0).action == Action::widen && read.decisions[0].test.name == "b" &&
         read.decisions[0].reason == "Flaky"));
  CHECK(parse_answer(preview_json(an_answer())).value().failures.size() == 2);
}

TEST_CASE("a newer server's words and fields change no verdict") {
  auto text = replace_all(to_json(an_answer(), {}), R"("cause":"new")", R"("cause":"cosmic_ray","ray":{"energy":9})");
  text = replace_all(replace_all(text, "known_flake", "old_friend"), "widen", "ponder");
  const auto read = parse_answer(text).value();
  CHECK_FALSE(read.run.ok);
  CHECK((read.cause_of(0) == "old_friend" && read.failures[0].judgement.excused));
  CHECK((read.cause_of(1) == "cosmic_ray" && !read.failures[1].judgement.excused));
  CHECK(read.action_of(0) == "ponder");
}

TEST_CASE("what is cut off, or is someone else's, is no answer") {
  const auto text = to_json(an_answer(), {});
  for (std::size_t size = 0; size <= text.rfind('}'); ++size) REQUIRE_FALSE(parse_answer(text.substr(0, size)));
  for (const auto* other : {"<html>", "{}", "[]", R"({"verdict": {"ok": true}})"}) CHECK_FALSE(parse_answer(other));
}

}  // namespace deflake::wire
