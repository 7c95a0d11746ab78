#include "client/causes/proving.hpp"

#include <cmath>

#include "client/causes/diagnosing.hpp"
#include "client/door/base.hpp"
#include "client/repeater.hpp"
#include "client/terminal.hpp"
#include "detectors/causes/diagnosis_text.hpp"
#include "detectors/causes/proving.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::client {
namespace {

constexpr double share_for_the_base = 0.4;

// The books of one test's trial at this commit.
class Tally {
 public:
  Tally(Session& session, const Test& test, const Knowledge& knowledge, DecisionId diagnosis, std::int64_t needed)
      : session_{session},
        run_{parse_run(session.run, wall_clock()).value()},
        test_{test},
        own_{test.id, session.run.at("platform"), run_.edited_push(), run_.change.pr, diagnosis, {}, needed} {
    for (const auto& trial : knowledge.trials) {
      if (trial.commit == own_.commit) earlier_ = trial;
    }
  }

  FixTrial total() const { return detectors::add_to_trial(earlier_, own_); }
  Counts& counts() { return own_.counts; }

  // Of this job. Each shard does its share of all, as it cannot know how far the others will come.
  std::int64_t wanted() const {
    const auto before = detectors::add_to_trial(earlier_, {.diagnosis = own_.diagnosis}).counts;
    const auto shards = std::max<std::int64_t>(run_.shards, 1);
    const auto lacking = before.failed > 0 ? 0 : std::max<std::int64_t>(own_.passes_needed - before.passed, 0);
    return std::min(lacking, (own_.passes_needed + shards - 1) / shards);
  }

  ProofAttempt record(std::string remark = "") {
    const auto stored =
        own_.counts.total() == 0 ? total() : upload_trial(session_.connection(), own_, run_.change.branch);
    if (!stored) return {test_, own_, false, "it could not be recorded: " + stored.error().detail};
    return {test_, *stored, stored->counts.failed == 0 && own_.counts.passed >= wanted() && remark.empty(),
            std::move(remark)};
  }

 private:
  Session& session_;
  Run run_;
  Test test_;
  FixTrial own_;
  std::optional<FixTrial> earlier_;
};

void say_estimate(const std::string& what, std::int64_t passes, double seconds_each, Clock::time_point deadline) {
  const auto seconds = static_cast<double>(passes) * seconds_each;
  const auto span = seconds < 90 ? fmt::format("{:.0f} s", std::ceil(seconds))
                                 : describe_span(std::chrono::duration_cast<Duration>(Seconds{seconds}));
  say_note(fmt::format(
      "{} to go {}{}{}", count_of(passes, "pass", "passes"), what, seconds > 0 ? ", which takes about " + span : "",
      seconds > seconds_until(deadline) ? ". That is over the budget: run it again to go on, or share it with --shard"
                                        : ""));
}

// The change's base, or where only edits are to be proved, the commit under them.
class Control {
 public:
  Control(const TestCommand& command, Session& session) : command_{command}, session_{session} {}

  // Leaves in `knowledge` a diagnosis that may be relied on here, or none.
  void vet(const Test& test, Knowledge& knowledge, Clock::time_point deadline) {
    auto& diagnosis = knowledge.diagnosis;
    if (diagnosis && !detectors::can_prove(*diagnosis)) diagnosis.reset();
    if (invoker() == nullptr) {
      if (diagnosis) say_note("the base cannot run here as a control, so its diagnosis is taken on trust");
      return;
    }
    if (diagnosis && !passes_at_base(test, *diagnosis, deadline)) return;
    say_note(diagnosis ? "its reproducer does not fail at the base here, so it is diagnosed anew"
                       : "it has no reproducer, so it is diagnosed at the base");
    diagnosis = diagnose_at_base(test, knowledge, deadline);
  }

 private:
  const Invoker* invoker() {
    if (base_) return invoker_.get();
    auto run = parse_run(session_.run, wall_clock()).value();
    if (run.base.empty() && contains(run.commit, "-dirty-")) run.base = "HEAD";
    return (invoker_ = base_.emplace(run, false).command_there(command_)).get();
  }

  // As often as would prove a fix.
  bool passes_at_base(const Test& test, const Diagnosis& diagnosis, Clock::time_point deadline) {
    TestBench bench{*invoker_, test, deadline};
    for (std::int64_t number = 0; number < detectors::passes_to_prove(diagnosis, session_.list()->settings); ++number) {
      const auto trial = bench.run(detectors::conditions_of_proof(diagnosis, number));
      if (trial.result == Trial::Result::passed) continue;
      say_note(trial.failed() ? "at the base, its reproducer makes it fail"
                              : "the control at the base did not finish, so its diagnosis is taken on trust");
      return false;
    }
    return true;
  }

  std::optional<Diagnosis> diagnose_at_base(const Test& test, const Knowledge& knowledge, Clock::time_point deadline) {
    TestBench bench{*invoker_, test, deadline};
    if (!bench.find({})) return std::nullopt;
    auto& connection = session_.connection();
    auto diagnosis = diagnose_test(bench, {command_, fetch_clues(connection, test, knowledge), knowledge.failed_at,
                                           command_.is_only_its_runner()});
    say_note(diagnosis.summary);
    // What fails every time in a bare copy may only lack something that git does not have.
    if (!detectors::can_prove(diagnosis) || diagnosis.cause == FlakeCause::broken) return std::nullopt;
    diagnosis.platform = session_.run.at("platform");
    diagnosis.commit = base_->commit();
    auto stored = upload_diagnosis(connection, test.id, diagnosis, session_.secrets());
    return stored && detectors::can_prove(*stored) ? std::optional{std::move(*stored)} : std::nullopt;
  }

  const TestCommand& command_;
  Session& session_;
  std::optional<Base> base_;
  std::unique_ptr<Invoker> invoker_;
};

// A reproducer has one polluter of perhaps many, and the whole command one order. So the orders in which CI saw it fail
// are tried too.
bool fails_as_in_ci(TestBench& bench, Session& session, const Knowledge& knowledge) {
  const auto clues = fetch_clues(session.connection(), bench.test(), knowledge);
  return std::ranges::any_of(clues.failed_under, [&](const Conditions& order) { return bench.run(order).failed(); });
}

Result<void> prove_in_whole_command(const TestCommand& command, Session& session,
                                    std::vector<detectors::PassGoal>& goals, std::vector<Tally>& tallies,
                                    Clock::time_point deadline, std::vector<ProofAttempt>& attempts) {
  if (const auto most = std::ranges::max(goals, {}, &detectors::PassGoal::wanted).wanted; most > 0) {
    say_note(
        "without a reproducer, only the whole command is known to make it fail. `deflake diagnose --upload` on trunk "
        "may find one");
    say_estimate("in the whole command", most, session.usual_duration({}).count(), deadline);
  }
  const auto results = repeat_tests(command, session.run, goals, false, deadline);
  if (!results) return fail(results.error());
  for (std::size_t at = 0; at < goals.size(); ++at) {
    tallies[at].counts() = goals[at].counts;
    attempts.push_back(tallies[at].record(results->has_problems() ? "the command went wrong outside its tests"
                                          : goals[at].missing     ? "this command does not run it"
                                                                  : ""));
  }
  return {};
}

}  // namespace

std::optional<ProofAttempt> try_reproducer(const TestCommand& command, Session& session, const Test& test,
                                           const Knowledge& knowledge, Clock::time_point deadline) {
  const auto& diagnosis = *knowledge.diagnosis;
  Tally tally{session, test, knowledge, diagnosis.id, detectors::passes_to_prove(diagnosis, session.list()->settings)};
  auto& counts = tally.counts();
  const auto wanted = tally.wanted();
  TestBench bench{command, test, deadline};
  ProgressBar progress{"pass", wanted};
  while (counts.failed == 0 && counts.passed < wanted) {
    const auto trial = bench.run(detectors::conditions_of_proof(diagnosis, counts.passed));
    if (trial.result == Trial::Result::stopped) break;
    if (!trial.failed() && (!trial.ran() || !trial.is_sound)) return std::nullopt;
    counts.add(trial.failed() ? Outcome::failed : Outcome::passed);
    if (counts.total() == 1 && !trial.failed())
      say_estimate("under its reproducer", wanted - 1, trial.seconds, deadline);
    if (wanted > 20) progress.show(counts.passed);
  }
  const bool is_done = wanted > 0 && counts.failed == 0 && counts.passed == wanted;
  if (!is_done || diagnosis.cause != FlakeCause::polluted || !fails_as_in_ci(bench, session, knowledge))
    return tally.record();
  ++counts.failed;
  return tally.record("it passes after its polluter, and still fails in an order that CI had");
}

Result<std::vector<ProofAttempt>> prove_fixes(const TestCommand& command, Session& session,
                                              const std::vector<Test>& tests, Clock::time_point deadline) {
  Control control{command, session};
  std::vector<ProofAttempt> attempts;
  std::vector<detectors::PassGoal> goals;
  std::vector<Tally> tallies;
  auto left = static_cast<double>(tests.size());
  for (const auto& test : tests) {
    say_note("proving " + detectors::typed_name(test));
    auto knowledge = fetch_knowledge(session.connection(), test.id, session.run.at("platform"));
    if (!knowledge) return fail(knowledge.error());
    const auto its_share = seconds_until(deadline) / left--;
    Tally whole{session, test, *knowledge, {}, detectors::passes_to_prove_whole(*session.list(), test.id)};
    // A proof that has begun in the whole command goes on there.
    if (whole.total().counts.total() == 0) control.vet(test, *knowledge, after(its_share * share_for_the_base));
    const bool has_reproducer = whole.total().counts.total() == 0 && knowledge->diagnosis;
    if (auto attempt = has_reproducer ? try_reproducer(command, session, test, *knowledge, deadline) : std::nullopt) {
      attempts.push_back(std::move(*attempt));
      continue;
    }
    if (has_reproducer) say_note("its reproducer no longer runs as it did: a test of it is gone, skipped or broken");
    if (TestBench bench{command, test, deadline}; whole.wanted() > 0 && fails_as_in_ci(bench, session, *knowledge)) {
      ++whole.counts().failed;
      attempts.push_back(whole.record("it still fails in an order that CI had"));
      continue;
    }
    goals.push_back({test, whole.wanted()});
    tallies.push_back(std::move(whole));
  }
  if (goals.empty()) return attempts;
  return prove_in_whole_command(command, session, goals, tallies, deadline, attempts).map([&] { return attempts; });
}

}  // namespace deflake::client
