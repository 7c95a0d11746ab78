#include "client/door/door.hpp"

#include "client/door/summary.hpp"
#include "client/rerun_timer.hpp"
#include "client/terminal.hpp"
#include "detectors/door/findings.hpp"
#include "detectors/door/repeats.hpp"
#include "detectors/door/suspects.hpp"
#include "detectors/trunk/on_trunk.hpp"
#include "model/runs/folder.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::client {
namespace {

constexpr std::size_t most_reported = 10'000;  // Of tests, and of renames.

detectors::TestName name_in(const Test& test) { return {test.suite, test.name}; }

// In a fresh copy, a test may fail at first only because its caches are cold.
Attempts once_warm(const Attempts& repeats) { return repeats.substr(std::min(repeats.find('P'), repeats.size())); }

}  // namespace

Door::Door(Job job)
    : job_{std::move(job)},
      run_{parse_run(job_.judge.run, wall_clock()).value()},
      settings_{job_.judge.list() ? job_.judge.list()->settings : Settings{}},
      base_{run_, detectors::is_on_trunk(run_.change, true, settings_)} {}

void Door::list_tests() {
  if (!tests_.empty()) return;
  std::map<std::array<std::string_view, 3>, std::size_t> indexes;
  double all = 0;
  for (const auto& test : job_.results.executions) {
    if (test.outcome == Outcome::skipped) continue;
    const auto [found, added] = indexes.try_emplace({test.suite, test.name, test.folder}, tests_.size());
    if (added) tests_.push_back(detectors::test_of(test)), seconds_.push_back(0);
    seconds_[found->second] += std::max(test.duration_ms, 0) / 1000.0;
    all += std::max(test.duration_ms, 0) / 1000.0;
  }
  // Tests may have run side by side. And what a job spends outside them is mostly its build, which is done by now.
  const auto took = job_.first.took.count();
  for (auto& seconds : seconds_) seconds *= all > took ? took / all : 1;
  overhead_ = std::clamp(took - all, 0.0, 1.0);
}

Test Door::from_root(Test test) const {
  test.folder = folder_at(run_.folder, test.folder);
  return test;
}

Result<wire::Answer> Door::ask() {
  const bool was_at_the_door = std::exchange(job_.vetting.at_the_door, true);
  auto answer = job_.judge.preview(job_.files());
  job_.vetting.at_the_door = was_at_the_door;
  return answer && !answer->leads ? fail(Errc::unsupported, "there is no door for this run") : std::move(answer);
}

void Door::follow_renames() {
  if (!detectors::may_rename(base_.changed_files())) return;
  const auto answer = ask();
  if (!answer) return;
  list_tests();
  const auto names = detectors::names_of_tests(answer->leads->arrived);
  std::vector<Test> arrived;
  std::map<detectors::TestName, const Test*> as_reported;
  for (const auto& test : tests_) {
    // Without the names of trunk's tests, the files alone tell which have arrived.
    if (answer->leads->knows_trunk && !names.contains(name_in(test))) continue;
    if (as_reported.try_emplace(name_in(test), &test).second) arrived.push_back(from_root(test));
  }
  auto& renames = job_.vetting.renames = detectors::find_renames(answer->leads->gone, arrived, base_.changed_files());
  renames.resize(std::min(renames.size(), most_reported));
  for (auto& rename : renames) rename.to = *as_reported.at(name_in(rename.to));
  if (renames.empty()) return;
  const auto& [from, to] = renames.front();
  say_note(fmt::format("{} is taken to be {} renamed{}", title_of(to.suite, to.name), title_of(from.suite, from.name),
                       renames.size() > 1 ? ", and likewise " + count_of(std::ssize(renames) - 1, "other test") : ""));
}

void Door::vet(double budget, bool can_repeat) {
  if (!base_.is_of_a_change()) return;
  const auto answer = ask();
  if (!answer) return;
  auto& vetting = job_.vetting;
  vetting.at_the_door = true;
  if (!base_.remedy().empty()) {
    vetting.warnings.push_back(
        fmt::format("The clone lacks the change's base, so edited and renamed tests are not recognised. First run: {}",
                    base_.remedy()));
  }
  list_tests();
  std::vector<Test> rooted;
  for (const auto& test : tests_) rooted.push_back(from_root(test));
  std::vector<Candidate> candidates;
  detectors::TestNames surely_new;
  for (const auto& suspect :
       detectors::find_suspects(rooted, detectors::find_edits(rooted, base_.changed_files()), *answer, vetting.renames,
                                job_.judge.list().value_or(ClientList{}))) {
    const auto& test = tests_[suspect.test];
    candidates.push_back({{test, suspect.why, suspect.flaked_in_job}, seconds_[suspect.test], suspect.passes_to_clear});
    if (suspect.is_surely_new) surely_new.insert(name_in(test));
  }
  std::map<detectors::TestName, std::string_view> messages;
  for (const auto& judged : answer->failures) messages[name_in(judged.test)] = judged.failure.message;
  for (auto& candidate : candidates) candidate.vetted.message = messages[name_in(candidate.vetted.test)];

  if (candidates.empty() || !detectors::is_worth_vetting(*answer)) return report(candidates);
  if (can_repeat) return repeat(candidates, surely_new, budget);
  // No repeat could ever clear a finding.
  vetting = {.renames = std::move(vetting.renames)};
  say_warning(
      fmt::format("cannot vet {}. That takes a known runner, and a command that goes no further than its tests: see "
                  "--runner and --bare",
                  describe_candidates(candidates)));
}

RepeatTerms Door::terms(double budget) const {
  const auto time_limit = [this](const runners::Selection& selection) {
    return RerunTimer{selection, job_.first, job_.results, job_.judge, job_.retry_timeout}.limit();
  };
  const auto needs_more = [this](const Candidate& one) {
    return detectors::needs_repeats(one.vetted, one.passes_to_clear, settings_);
  };
  return {job_.judge.run, settings_,  tests_,    &job_.whole, std::min(overhead_, budget / 3),
          budget,         needs_more, time_limit};
}

void Door::repeat(std::vector<Candidate>& candidates, const detectors::TestNames& surely_new, double budget) {
  say_note(fmt::format("vetting {}, with a budget of {:.0f} s", describe_candidates(candidates), budget));
  job_.outputs.keep();
  const auto spent = repeat_candidates(job_.command, candidates, terms(budget));
  const auto to_follow_up = std::max(2 * budget - spent, budget / 2);
  if (candidates.size() > 1) try_alone(candidates, to_follow_up / 10);
  report(candidates);
  if (stop_signal() != 0) return;
  if (const auto sound = describe_sound(candidates, spent, settings_); !sound.empty()) say_note(sound);
  std::ranges::move(describe_unvetted(candidates, budget, settings_), std::back_inserter(job_.vetting.warnings));
  try_the_base(candidates, surely_new, to_follow_up * 9 / 10);
}

// A command that selects only a flake shows something else if that needs a test with which it shared its launches.
void Door::try_alone(std::span<Candidate> candidates, double budget) {
  auto until_it_passes = terms(budget);
  until_it_passes.needs_more = [](const Candidate& one) { return one.vetted.repeats.empty(); };
  for (auto& candidate : candidates) {
    if (candidate.needs_neighbours || detectors::weigh_repeats(candidate.vetted, settings_) != detectors::Vetted::flaky)
      continue;
    std::array alone{Candidate{{candidate.vetted.test}, candidate.seconds}};
    until_it_passes.budget -= repeat_candidates(job_.command, alone, until_it_passes);
    const auto& tried = alone.front();
    candidate.needs_neighbours = tried.needs_neighbours || tried.hindrance != Hindrance::none;
  }
}

void Door::try_the_base(std::span<Candidate> candidates, const detectors::TestNames& surely_new, double budget) {
  const auto may_be_old = [&](const Candidate& one) {
    return failures_in(detectors::attempts_here(one.vetted)) > 0 && !surely_new.contains(name_in(one.vetted.test));
  };
  if (std::ranges::none_of(candidates, may_be_old) || stop_signal() != 0) return;
  const auto answer = ask();
  std::map<detectors::TestName, std::int64_t> passes_wanted;
  for (const auto& finding : answer ? answer->findings : std::span<const DoorFinding>{}) {
    if (detectors::needs_the_base(finding, settings_))
      passes_wanted[name_in(finding.test)] = detectors::passes_to_clear(finding.failures, finding.attempts, settings_);
  }
  std::vector<Candidate*> here;
  std::vector<Candidate> there;
  for (auto& one : candidates) {
    if (!may_be_old(one) || !passes_wanted.contains(name_in(one.vetted.test))) continue;
    here.push_back(&one);
    there.push_back({{one.vetted.test}, one.seconds, passes_wanted.at(name_in(one.vetted.test))});
  }
  const auto command = there.empty() ? nullptr : base_.command_there(job_.command);
  if (!command) return;
  say_note(fmt::format("history cannot tell whether {} flaky before, so the repeats run at the base too",
                       there.size() == 1 ? "that test was" : "those tests were"));
  auto at_base = terms(budget);
  at_base.needs_more = [](const Candidate& one) {
    const auto repeats = once_warm(one.vetted.repeats);
    return failures_in(repeats) == 0 && std::ssize(repeats) < one.passes_to_clear;
  };
  repeat_candidates(*command, there, at_base);
  for (std::size_t at = 0; at < there.size(); ++at) {
    // A few passes there show nothing.
    if (!at_base.needs_more(there[at])) here[at]->vetted.at_base = once_warm(there[at].vetted.repeats);
  }
  report(candidates);
}

void Door::report(std::span<const Candidate> candidates) {
  auto& tests = job_.vetting.tests;
  tests.clear();
  for (const auto& candidate : candidates) {
    const bool failed = failures_in(detectors::attempts_here(candidate.vetted)) > 0;
    if ((!failed && candidate.passes_to_clear == 0) || tests.size() == most_reported) continue;
    auto& vetted = tests.emplace_back(candidate.vetted);
    vetted.command = failed ? command_for(candidate) : "";
  }
}

// It runs the test as the door did: through the user's own command, in a fresh process each time.
std::string Door::command_for(const Candidate& candidate) const {
  const auto attempts = detectors::attempts_here(candidate.vetted);
  const auto count = detectors::passes_to_clear(failures_in(attempts), std::ssize(attempts), settings_);
  const auto& test = candidate.vetted.test;
  Words words{"deflake", "stress", "--count", std::to_string(count)};
  if (!candidate.needs_neighbours && !test.suite.empty()) words.push_back("--suite=" + test.suite);
  if (!candidate.needs_neighbours) words.push_back("--test=" + test.name);
  std::ranges::move(job_.command.recipe().arguments(), std::back_inserter(words));
  return shell_command(words, base_.working_folder());
}

}  // namespace deflake::client
