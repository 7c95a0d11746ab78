#include <algorithm>

#include "cli/commands.hpp"
#include "client/context.hpp"
#include "client/evidence.hpp"
#include "client/session.hpp"
#include "client/terminal.hpp"
#include "client/test_command.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

// A flake whose retries nearly always fail could ask for hundreds.
constexpr std::int64_t most_attempts_to_settle = 30;

// The first execution of the command, and the further attempts that settle its failures.
class Job {
 public:
  Job(const TestCommand& command, Session& session, Selection whole, Trial first)
      : command_{command}, session_{session}, whole_{std::move(whole)}, first_{std::move(first)} {
    for (const auto& problem : first_.problems) added_.add_problem(problem);
  }

  std::vector<File> files() const {
    auto files = first_.files;
    files.push_back(added_.file());
    return files;
  }

  // Nothing that a retry shows could make a run with a problem green.
  void retry(std::int64_t times) {
    if (!read_trial(first_, session_.run).problems.empty()) return;
    const auto failed = unsettled();
    if (failed.empty()) return;
    for (std::int64_t attempt = 0; attempt < times && rerun(unsettled());) ++attempt;
    settle();
    for (const auto& [path, bytes] : first_.in_workspace) write_bytes(path, bytes);
  }

 private:
  std::vector<Test> unsettled() const {
    const auto report = read_files(files(), session_.run);
    return report ? unsettled_tests(*report) : std::vector<Test>{};
  }

  // Returns whether it brought anything new.
  bool attempt(const Selection& selection, const std::set<TestName>* tests) {
    if (stop_signal() != 0 || added_.has_problems()) return false;
    const auto trial = command_.execute(selection);
    if (!trial) {
      say_warning("cannot rerun the failed tests: " + trial.error().detail);
      return false;
    }
    const auto report = read_trial(*trial, session_.run);
    for (const auto& problem : report.problems) added_.add_problem("On a retry: " + problem);
    if (added_.add(report, selection.is_only(), tests) > 0) return true;
    say_warning("the retry ran none of the failed tests");
    return false;
  }

  bool rerun(std::vector<Test> tests) {
    if (tests.empty()) return false;
    say_note(fmt::format("rerunning {} for {}", command_.selects_tests() ? "what failed" : "the command",
                         count_of(std::ssize(tests), "test")));
    const auto names = names_of_tests(tests);
    if (!command_.selects_tests()) return attempt(whole_, nullptr);
    return attempt({Selection::Mode::only, std::move(tests)}, &names);
  }

  // An excused failure that never passed may be a regression with the flake's own message, and one that passed only
  // alone may be another test's doing. Neither is worth more time once the run is red for another reason.
  void settle() {
    bool reran_whole = false;
    for (std::int64_t attempts = 0; attempts < most_attempts_to_settle; ++attempts) {
      const auto verdict = session_.preview(files());
      if (!verdict || !verdict->problems.empty()) return;
      std::set<TestName> excused_on_trust;
      bool suspects = false;
      for (const auto& failure : verdict->failures) {
        const bool suspect = failure.cause == "new_flake" && failure.passed_only_alone && !reran_whole;
        if (!failure.excused && !suspect && !verdict->ok) return;
        suspects |= suspect;
        if (failure.attempts_to_settle > 0) excused_on_trust.emplace(failure.suite, failure.name);
      }
      auto tests = unsettled();
      std::erase_if(tests, [&](const Test& test) { return !excused_on_trust.contains({test.suite, test.name}); });
      if (!tests.empty() && rerun(std::move(tests))) continue;
      if (!suspects) return;
      say_note("a test passed only alone, so the whole command runs once more");
      reran_whole = true;
      if (!attempt(whole_, nullptr)) return;
    }
  }

  const TestCommand& command_;
  Session& session_;
  Selection whole_;
  Trial first_;
  Evidence added_;
};

Selection obey_list(const Options& options, Session& session) {
  const auto& list = session.list();
  if (!list) return {};
  session.run.try_emplace("list_version", std::to_string(list->version));
  if (!options.skip_disabled) return {};
  session.run["list_mode"] = "skip";
  return {Selection::Mode::except, list->tests(ParameterReader{session.run}.issues("fixes"))};
}

}  // namespace

Result<int> run(const Options& options) {
  const auto command = TestCommand::from(options);
  if (!command) return fail(command.error());
  if (options.skip_disabled && !command->selects_tests()) {
    return fail(Errc::malformed, "--skip-disabled needs a runner that we know. Name it with --runner");
  }
  auto parameters = describe_run(options, options.run.contains("variant") ? "" : command->runtime());
  if (!parameters) return fail(parameters.error());
  Session session{options, std::move(*parameters)};
  auto whole = obey_list(options, session);

  forward_signals();
  auto first = command->execute(whole);
  if (!first) return fail(Errc::malformed, "{}", first.error().detail);
  const int code = first->exit_code;
  session.run["exit_code"] = std::to_string(code);
  Job job{*command, session, std::move(whole), std::move(*first)};
  if (options.retries > 0) job.retry(options.retries);

  const auto verdict = session.submit(job.files());
  if (verdict) show_verdict(*verdict);
  if (!verdict) say_error(verdict.error().detail);
  if (verdict && verdict->ok) return success;
  return stop_signal() != 0 ? 128 + stop_signal() : code != 0 ? code : failure;
}

}  // namespace deflake::cli
