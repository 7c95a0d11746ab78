#include <algorithm>
#include <cmath>
#include <map>

#include "cli/commands.hpp"
#include "client/context.hpp"
#include "client/evidence.hpp"
#include "client/naming.hpp"
#include "client/session.hpp"
#include "client/terminal.hpp"
#include "client/test_command.hpp"
#include "model/quarantine/listing.hpp"
#include "model/quarantine/track_record.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

using Seconds = std::chrono::duration<double>;

struct Goal {
  Test test;
  std::int64_t wanted = 0;
  Counts counts;
  bool missing = false;  // The command does not have it, or skips it.

  // After a failure it cannot be released today, so the time is better spent on the others.
  std::int64_t left() const {
    return missing || counts.failed > 0 ? 0 : std::max<std::int64_t>(wanted - counts.passed, 0);
  }
};

// Repeats tests in rounds that grow, so that each gets its turn and little is lost when the time runs out.
class Repeater {
 public:
  Repeater(const Options& options, const TestCommand& command, Session& session, std::vector<Goal> goals, bool alone)
      : command_{command},
        session_{session},
        goals_{std::move(goals)},
        alone_{alone},
        deadline_{Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds{options.budget_minutes * 60})} {}

  Result<void> repeat() {
    forward_signals();
    const auto total = left();
    ProgressBar progress{"execution", total};
    for (std::int64_t times = 1; left() > 0 && stop_signal() == 0 && !evidence_.has_problems();) {
      const auto start = Clock::now();
      const auto in_time = round(times);
      if (!in_time) return fail(in_time.error());
      if (left() > 0) progress.show(total - left());
      const auto fitting = static_cast<double>(times) * Seconds{deadline_ - Clock::now()}.count() /
                           Seconds{Clock::now() - start}.count();
      if (!*in_time || fitting < 1) break;
      if (alone_ && command_.repeats_tests())
        times = std::llround(std::clamp(fitting / 2, 1.0, static_cast<double>(times) * 4));
    }
    return {};
  }

  // Returns whether the runs were sound, whatever their tests did.
  Result<bool> upload() {
    for (const auto& [test, wanted, counts, missing] : goals_) {
      say(fmt::format("{}: {}", title_of(test.suite, test.name),
                      missing
                          ? "not run by this command"
                          : fmt::format("{} passed, {} failed, of {} wanted", counts.passed, counts.failed, wanted)),
          counts.failed > 0 ? Colour::red
          : missing         ? Colour::none
                            : Colour::green);
    }
    if (evidence_.empty()) return true;
    session_.run["partial"] = "true";
    session_.run["isolated"] = alone_ ? "true" : "false";
    session_.run.erase("shard");
    const auto verdict = session_.submit({evidence_.file()});
    if (!verdict) return fail(Errc::invalid, "{}", verdict.error().detail);
    for (const auto& decision : verdict->decisions) say("decided: " + decision);
    for (const auto& problem : verdict->problems) say("problem: " + problem, Colour::red);
    return verdict->problems.empty() && !session_.lost();
  }

  const std::vector<Goal>& goals() const { return goals_; }

 private:
  std::int64_t left() const {
    std::int64_t sum = 0;
    for (const auto& goal : goals_) sum += goal.left();
    return sum;
  }

  // Returns whether it ended in time.
  Result<bool> round(std::int64_t times) {
    Selection selection{Selection::Mode::only, {}, times};
    std::map<TestName, Goal*> open;
    for (auto& goal : goals_) {
      if (goal.left() == 0) continue;
      selection.tests.push_back(goal.test);
      selection.repeat = std::min(selection.repeat, goal.left());
      open[{goal.test.suite, goal.test.name}] = &goal;
    }
    const auto trial = command_.execute(alone_ ? selection : Selection{}, deadline_);
    if (!trial) return fail(trial.error());
    if (trial->timed_out) say_warning("the time budget ran out");
    if (trial->timed_out || stop_signal() != 0) return false;
    const auto report = read_trial(*trial, session_.run);
    for (const auto& [name, goal] : open) goal->missing = goal->counts.total() == 0 || report.problems.empty();
    for (const auto& execution : report.executions) {
      const auto found = open.find(name_of_test(execution));
      if (found == open.end() || execution.outcome == Outcome::skipped || execution.replayed) continue;
      found->second->missing = false;
      if (report.problems.empty()) found->second->counts.add(execution.outcome);
    }
    const auto names = names_of_tests(selection.tests);
    if (report.problems.empty()) evidence_.add(report, alone_, &names);
    note_problems(report, *trial);
    return true;
  }

  // Runners fail when a selection matches nothing, and listed tests may well be another command's.
  void note_problems(const Report& report, const Trial& trial) {
    const bool only_its_exit = trial.files.empty() ? trial.exit_code == 0
                                                   : (trial.exit_code == 1 || trial.exit_code == 4) &&
                                                         !report.explains_exit_code && report.problems.size() == 1;
    const bool matched_nothing = report.counts.passed + report.counts.failed == 0 && only_its_exit;
    if (report.problems.empty() || matched_nothing) return;
    for (const auto& problem : report.problems) evidence_.add_problem(problem);
    std::fputs(trial.output.c_str(), stderr);
  }

  const TestCommand& command_;
  Session& session_;
  std::vector<Goal> goals_;
  bool alone_;
  Clock::time_point deadline_;
  Evidence evidence_;
};

Result<std::pair<TestCommand, Parameters>> prepare(const Options& options) {
  const auto command = TestCommand::from(options);
  if (!command) return fail(command.error());
  if (!command->selects_tests())
    return fail(Errc::malformed, "this needs a runner that we know. Name it with --runner");
  return describe_run(options, options.run.contains("variant") ? "" : command->runtime()).map([&](Parameters run) {
    return std::pair{*command, std::move(run)};
  });
}

std::optional<Progress> progress_of(const ClientList::Entry& entry) {
  const auto& progress = entry.listing.progress;
  return progress && !progress->empty() ? std::optional{progress->front()} : std::nullopt;
}

Result<const ClientList::Entry*> entry_to_prove(const ClientList& list, const Options& options,
                                                const std::string& platform) {
  const auto number = entry_number(options.test);
  const auto test = number ? Test{} : choose_test(list.tests({}), options, "disabled on " + platform);
  if (!test) return fail(test.error());
  for (const auto& entry : list.entries) {
    if (entry.listing.match != Match::exact) continue;
    if (number ? entry.listing.number() == number : entry.listing.test.id == test->id) return &entry;
  }
  return fail(Errc::not_found, "{} has no entry of its own on {}", quote(options.test), platform);
}

}  // namespace

Result<int> rerun_disabled(const Options& options) {
  auto prepared = prepare(options);
  if (!prepared) return fail(prepared.error());
  Session session{options, std::move(prepared->second)};
  const auto& list = session.list();
  if (!list) return success;
  // One that a person listed needs no passes, and one that has enough still needs some to span a day.
  std::map<TestId, std::int64_t> lacking;
  for (const auto& entry : list->entries) {
    const auto progress = progress_of(entry);
    for (const auto& test : entry.tests)
      lacking[test.id] = std::max(lacking[test.id], progress ? progress->passes_needed - progress->passes : 0);
  }
  std::vector<Goal> goals;
  for (const auto& test : list->tests({}))
    goals.push_back({test, std::max(lacking[test.id], list->settings.release_min_passes)});
  if (goals.empty()) say(fmt::format("No test is disabled on {}", session.run["platform"]));
  Repeater repeater{options, prepared->first, session, std::move(goals), true};
  return repeater.repeat().and_then([&] { return repeater.upload(); }).map([](bool sound) -> int {
    return stop_signal() != 0 ? 128 + stop_signal() : sound ? success : failure;
  });
}

Result<int> prove(const Options& options) {
  auto prepared = prepare(options);
  if (!prepared) return fail(prepared.error());
  Session session{options, std::move(prepared->second)};
  const auto& list = session.list();
  if (!list) return fail(Errc::not_found, "without the disable list, there is no telling how many passes are needed");
  const auto entry = entry_to_prove(*list, options, session.run["platform"]);
  if (!entry) return fail(entry.error());
  const auto& listing = (*entry)->listing;
  const auto progress = progress_of(**entry);
  const bool alone = !progress || progress->isolated_passes_count;
  if (!alone) say_note("this test was never seen to fail alone, so only runs of the whole command can prove its fix");
  session.run["fixes"] = join_present({session.run["fixes"], std::to_string(listing.number())}, ",");

  const Goal goal{(*entry)->tests.front(), progress ? progress->passes_needed : list->settings.release_min_passes};
  Repeater repeater{options, prepared->first, session, {goal}, alone};
  const auto sound = repeater.repeat().and_then([&] { return repeater.upload(); });
  if (!sound) return fail(sound.error());
  const auto& counts = repeater.goals().front().counts;
  const bool proven = *sound && counts.failed == 0 && counts.passed >= goal.wanted;
  say(!proven ? counts.failed > 0 ? "Not proven: it still fails" : "Not proven: it has not passed often enough"
      : progress
          ? fmt::format("Proven. It is released when this change reaches trunk; say \"Fixes #{}\" in its description",
                        listing.number())
          : "It passed. It was disabled by hand, so enable it when this change is merged",
      proven ? Colour::green : Colour::red);
  return proven ? success : failure;
}

}  // namespace deflake::cli
