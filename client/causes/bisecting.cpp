#include "client/causes/bisecting.hpp"

#include "client/causes/diagnosing.hpp"
#include "client/causes/worktree.hpp"
#include "client/terminal.hpp"
#include "detectors/causes/bisecting.hpp"

namespace deflake::client {
namespace {

constexpr int tries_before_a_diagnosis = 30;
constexpr int tries_at_the_bad_end = 500;

class Bisector {
 public:
  Bisector(const TestCommand& command, const Checkout& checkout, const BisectTerms& terms)
      : command_{command},
        terms_{terms},
        worktree_{checkout, terms.build},
        test_{terms.test},
        conditions_{terms.conditions.value_or(Conditions{})} {}

  Result<Bisected> run() {
    if (const auto seen = see_it_fail(); !seen) return fail(seen.error());
    while (!is_over() && belief_.verdict().confidence < terms_.confidence) {
      const auto next = belief_.next(here_, seconds_to_move_ / std::max(seconds_of_a_trial_, 0.01));
      if (!next) break;
      const auto moved = *next == here_ ? Result<void>{} : go_to(*next);
      moved ? void(try_here()) : skip_here(moved.error().detail);
    }
    const auto [first, last, confidence] = belief_.verdict();
    const auto stretch = std::span{terms_.commits}.subspan(first, last - first + 1);
    found_.suspects.assign(stretch.begin(), stretch.end());
    found_.confidence = confidence;
    found_.is_older = first == 0;
    found_.is_new_there = first > 0 && lacking_.contains(first - 1);
    found_.launches += bench_ ? bench_->launches() : 0;
    return found_;
  }

 private:
  bool is_over() const { return stop_signal() != 0 || Clock::now() > terms_.deadline; }
  std::string name_of_here() const { return terms_.commits[here_].substr(0, 12); }

  Result<void> go_to(std::size_t commit) {
    if (bench_) found_.launches += bench_->launches();
    bench_.reset();
    here_ = commit;
    const auto start = Clock::now();
    auto there = worktree_.go_to(terms_.commits[commit], command_, terms_.deadline);
    seconds_to_move_ = Seconds{Clock::now() - start}.count();
    if (!there) return fail(there.error());
    invoker_ = std::move(*there);
    bench_.emplace(*invoker_, test_, terms_.deadline);
    const auto best = belief_.verdict();
    say_note(fmt::format("trying {}; the likeliest so far is {}, at {:.0f}%", name_of_here(),
                         terms_.commits[best.last].substr(0, 12), 100 * best.confidence));
    return {};
  }

  void skip_here(const std::string& why) {
    if (is_over()) return;
    say_note(fmt::format("skipping {}: {}", name_of_here(), shorten(why, 300)));
    belief_.skip(here_);
    found_.skipped.push_back(terms_.commits[here_]);
  }

  // Returns whether it failed.
  bool try_here() {
    const auto trial = bench_->run(conditions_);
    if (trial.result == Trial::Result::spoiled) skip_here(trial.message);
    // A polluter that is not there yet cannot make it fail either.
    if (trial.result == Trial::Result::absent ||
        (trial.ran() && !trial.failed() && !trial.is_sound && !conditions_.after.empty())) {
      lacking_.insert(here_).second ? belief_.rule_out(here_) : belief_.skip(here_);
    } else if (trial.ran()) {
      seconds_of_a_trial_ = trial.seconds;
      belief_.add(here_, trial.failed());
      found_.trials[terms_.commits[here_]].add(trial.failed() ? Outcome::failed : Outcome::passed);
    }
    return trial.failed();
  }

  bool fails_within(int tries) {
    for (; tries > 0 && !is_over() && found_.skipped.empty() && lacking_.empty(); --tries) {
      if (try_here()) return true;
    }
    return false;
  }

  bool learns_how_it_fails() {
    say_note("it does not fail alone, so it is diagnosed at the bad end");
    TestBench bench{*invoker_, test_, after(seconds_until(terms_.deadline) / 3)};
    const auto diagnosis = diagnose_test(bench, {command_});
    found_.launches += diagnosis.launches;
    say_note(diagnosis.summary);
    conditions_ = diagnosis.reproducer;
    belief_ = detectors::Bisection{terms_.commits.size()};
    found_.trials.clear();
    return diagnosis.reproduced.failed > 0;
  }

  Result<void> see_it_fail() {
    const auto bad = terms_.commits.size() - 1;
    if (const auto ready = go_to(bad).and_then([&] { return bench_->find(terms_.typed); }); !ready)
      return fail(ready.error().code, "at the bad end, {}", ready.error().detail);
    test_ = bench_->test();
    if (!terms_.conditions && fails_within(tries_before_a_diagnosis)) return {};
    if ((terms_.conditions || learns_how_it_fails()) && fails_within(tries_at_the_bad_end)) return {};
    return fail(Errc::not_found, "the test has not failed at the bad end, {}, so there is nothing to look for",
                name_of_here());
  }

  const TestCommand& command_;
  const BisectTerms& terms_;
  Worktree worktree_;
  Test test_;
  Conditions conditions_;
  detectors::Bisection belief_{terms_.commits.size()};
  std::size_t here_ = 0;
  std::unique_ptr<Invoker> invoker_;
  std::optional<TestBench> bench_;
  std::set<std::size_t> lacking_;
  double seconds_to_move_ = 0;
  double seconds_of_a_trial_ = 1;
  Bisected found_;
};

}  // namespace

Result<Bisected> bisect(const TestCommand& command, const Checkout& checkout, const BisectTerms& terms) {
  return Bisector{command, checkout, terms}.run();
}

}  // namespace deflake::client
