#include "client/gate.hpp"

#include <map>
#include <string>
#include <vector>

#include "detectors/runs/results.hpp"
#include "detectors/runs/signature.hpp"
#include "detectors/verdicts/offline.hpp"
#include "model/runs/run_parameters.hpp"
#include "tests/support/catch.hpp"

namespace deflake::client {
namespace {

// Each test has a letter for each of its attempts, and the last goes on for ever: P passes, F fails, and X fails
// and then kills the runner. H hangs.
struct FakeRunner final : Invoker {
  explicit FakeRunner(std::map<std::string, std::string> letters) : tests{std::move(letters)} {}

  bool selects_tests() const override { return selects; }

  Result<Invocation> invoke(const runners::Selection& selection, Manner /*manner*/) const override {
    Invocation done{.took = took, .exit_is_plain = !next_step, .can_retry_alone = selects};
    Words results;
    auto& ran = invocations.emplace_back();
    for (auto& [name, letters] : tests) {
      if (selects && !selection.is_all() &&
          (std::ranges::count(selection.tests, name, &Test::name) > 0) != selection.is_only())
        continue;
      const char letter = letters.front();
      if (letters.size() > 1) letters.erase(0, 1);
      if (letter == 'H') return ran += name, Invocation{.exit_code = 137, .timed_out = true};
      if (letter != 'P') done.exit_code = letter == 'X' ? 137 : 1;
      results.push_back(fmt::format(R"({{"name": "{}", "status": "{}", "message": "Timeout"}})", name,
                                    letter == 'P' ? "passed" : "failed"));
      ran += name;
      if (letter != 'P' && stops_at_failure) break;
    }
    if (stops_at_failure && done.exit_code != 0) done.account.finished = false;
    if (done.exit_code == 0 && !selection.is_only()) done.exit_code = next_step.value_or(0);
    done.files = {{"report.json", "[" + join(results, ",") + "]"}};
    return done;
  }

  bool selects = true;
  Seconds took{};
  bool stops_at_failure = false;
  std::optional<int> next_step;  // It is a script, which goes on to a step with this exit code.
  mutable std::map<std::string, std::string> tests;
  mutable Words invocations;  // The tests of each.
};

// It judges as the client does offline.
struct FakeJudge final : Judge {
  FakeJudge() { run = {{"commit", "c"}, {"platform", "linux"}, {"branch", "main"}}; }

  const std::optional<ClientList>& list() override { return listed; }
  Result<wire::Answer> preview(const std::vector<File>& files) override {
    return wire::Answer{detectors::judge_offline(parse_run(run, {}).value(), read_files(files, run).value(), *listed)};
  }
  Result<wire::Answer> submit(const std::vector<File>& files) override {
    ++uploads;
    return preview(files);
  }

  Seconds usual_duration(std::span<const Test> /*tests*/) override { return usual; }

  Seconds usual{};
  std::optional<ClientList> listed = ClientList{.version = 8, .signature_version = detectors::signature_version};
  int uploads = 0;
};

// Test "a", with the fake runner's error.
ClientList::Entry known_flake(std::int64_t failed_retries, std::int64_t recoveries) {
  Report report;
  report.executions = {{.message = "Timeout", .outcome = Outcome::failed}};
  const auto signature = detectors::read_failure_texts(report).begin()->second.signature.id;
  const Test test{1_test, "", "a"};
  return {{.test = test, .automatic = {"linux"}},
          {.signatures = {signature}, .failed_retries = failed_retries, .recoveries = recoveries},
          {test}};
}

// "ab a: 0" is two invocations, and the exit code.
std::string story_of(const FakeRunner& runner, FakeJudge& judge, const GateOptions& options) {
  const auto result = run_gate(runner, judge, options).value();
  CHECK(judge.uploads == 1);
  CHECK(result.verdict.value().run.ok == (result.exit_code == 0));
  return fmt::format("{}: {}", join(runner.invocations, " "), result.exit_code);
}

}  // namespace

TEST_CASE("a rerun that hangs is one more failure, and after two of them nothing is run") {
  FakeJudge judge;
  const FakeRunner runner{{{"a", "FH"}, {"b", "P"}}};
  const auto result = run_gate(runner, judge, {.retries = 5}).value();
  CHECK(runner.invocations == Words{"ab", "a", "a"});
  CHECK(result.exit_code == 1);
  CHECK(failures_in(result.verdict.value().failures.at(0).failure.attempts) == 3);
  CHECK(result.verdict.value().problems.empty());
}

TEST_CASE("the gate retries what failed, and nothing after a crash") {
  struct Case {
    const char* a;
    const char* b;
    std::int64_t retries;
    const char* story;
  };
  for (const auto& row : std::vector<Case>{{"P", "P", 2, "ab: 0"},
                                           {"FP", "P", 0, "ab: 1"},
                                           {"FP", "FFP", 2, "ab ab b ab: 0"},
                                           {"FFFP", "P", 2, "ab a a: 1"},
                                           {"FP", "XP", 2, "ab: 137"},
                                           {"FXP", "P", 2, "ab a: 1"}}) {
    FakeJudge judge;
    CHECK(story_of(FakeRunner{{{"a", row.a}, {"b", row.b}}}, judge, {row.retries}) == row.story);
  }
}

TEST_CASE("the gate reruns a known flake until it passes") {
  struct Case {
    const char* a;
    const char* b;
    std::int64_t retries;
    const char* story;
  };
  for (const auto& row : std::vector<Case>{{"F", "P", 0, "ab: 0"},
                                           {"FFFP", "P", 1, "ab a a a: 0"},
                                           {"FFFFFFFFP", "P", 1, "ab a a a a a a a a: 0"},
                                           {"F", "F", 1, "ab ab: 1"}}) {
    FakeJudge judge;
    judge.listed->entries = {known_flake(5, 5)};
    CHECK(story_of(FakeRunner{{{"a", row.a}, {"b", row.b}}}, judge, {row.retries}) == row.story);
  }
}

TEST_CASE("a flaky test that is too persistent blocks, after sixty attempts or when the time is up") {
  for (const auto& [seconds, attempts] : std::map<double, std::size_t>{{0, 60}, {5, 14}, {100, 7}}) {
    FakeJudge judge;
    judge.listed->entries = {known_flake(5, 5)};
    FakeRunner runner{{{"a", "F"}}};
    runner.took = Seconds{seconds};
    CHECK(story_of(runner, judge, {1}).ends_with(": 1"));
    CHECK(runner.invocations.size() == attempts);
  }
}

TEST_CASE("the gate stops settling after thirty attempts") {
  FakeJudge judge;
  judge.listed->entries = {known_flake(1000, 1)};
  const FakeRunner runner{{{"a", "F"}}};
  CHECK(story_of(runner, judge, {1}).ends_with(": 0"));
  CHECK(runner.invocations.size() == 2 + 30);
}

TEST_CASE("the gate runs the whole command once more for a test that passed only alone") {
  for (const auto& [letters, story] :
       std::map<std::string, std::string>{{"FPP", "ab a ab: 0"}, {"FPF", "ab a ab: 1"}}) {
    FakeJudge judge;
    judge.run["pr"] = "1";
    CHECK(story_of(FakeRunner{{{"a", letters}, {"b", "P"}}}, judge, {1}) == story);
  }
}

TEST_CASE("behind an excused failure, the gate has the rest of the command run") {
  struct Case {
    const char* a;
    const char* b;
    bool stops_at_failure;
    std::optional<int> next_step;
    const char* story;
  };
  for (const auto& row : std::vector<Case>{{"FP", "P", false, 0, "ab ab: 0"},
                                           {"FP", "P", false, 3, "ab ab: 1"},
                                           {"F", "P", false, 0, "ab ab b: 0"},
                                           {"F", "F", false, 0, "ab: 1"},
                                           {"FP", "P", true, {}, "a ab: 0"},
                                           {"FP", "F", true, {}, "a ab: 1"},
                                           {"F", "F", true, {}, "a a b: 1"}}) {
    FakeJudge judge;
    judge.listed->entries = {known_flake(5, 5)};
    FakeRunner runner{{{"a", row.a}, {"b", row.b}}};
    runner.stops_at_failure = row.stops_at_failure;
    runner.next_step = row.next_step;
    CHECK(story_of(runner, judge, {}) == row.story);
  }
}

TEST_CASE("the gate blocks a command that never succeeds and cannot skip, unless it is said to be bare") {
  for (const auto& [bare, story] : std::map<bool, std::string>{{false, "a a a: 1"}, {true, "a: 0"}}) {
    FakeJudge judge;
    judge.listed->entries = {known_flake(5, 5)};
    FakeRunner runner{{{"a", "F"}}};
    runner.selects = false;
    runner.next_step = 0;
    CHECK(story_of(runner, judge, {.bare = bare}) == story);
  }
}

TEST_CASE("the gate reruns all of a command that cannot select") {
  FakeJudge judge;
  FakeRunner runner{{{"a", "FP"}, {"b", "P"}}};
  runner.selects = false;
  CHECK(story_of(runner, judge, {2}) == "ab ab: 0");
}

TEST_CASE("the gate skips listed tests if asked, and says so") {
  FakeJudge judge;
  judge.listed->entries = {known_flake(0, 9)};
  CHECK(story_of(FakeRunner{{{"a", "F"}, {"b", "P"}}}, judge, {.skip_disabled = true}) == "b: 0");
  CHECK((judge.run["list_mode"] == "skip" && judge.run["list_version"] == "8" && judge.run["exit_code"] == "0"));
}

}  // namespace deflake::client
