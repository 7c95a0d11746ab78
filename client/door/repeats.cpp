#include "client/door/repeats.hpp"

#include <list>

#include "client/terminal.hpp"
#include "detectors/door/repeats.hpp"
#include "detectors/quarantine/repeats.hpp"
#include "detectors/runs/headline.hpp"
#include "detectors/runs/infrastructure.hpp"
#include "detectors/verdicts/time_limit.hpp"

namespace deflake::client {
namespace {

constexpr double overtime = 1.5;
// So many failures in a row are no chance: of a test that has yet to pass apart from its neighbours, and of any other.
constexpr std::size_t failures_apart = 6;
constexpr std::size_t failures_at_most = 20;
constexpr std::int64_t most_launches_of_a_batch = 10'000;
constexpr double seconds_between_notes = 30;

struct Member {
  Candidate* candidate;
  Attempts failures;  // Since its last pass. They count once it passes again.
  bool has_passed = false;
  bool has_left = false;
};

// Tests that share their launches. They stay together to the end, so that a test's outcome never changes merely
// because another has left.
struct Batch {
  std::vector<Member> members;
  runners::Selection selection{runners::Selection::Mode::only};
  double launch_seconds = 0;
  double spent = 0;
  std::int64_t launches = 0;
  int hangs = 0;
  std::string crash;  // How its last launch died, if several of its tests did not report.
};

// A launch died that has also gone well.
struct Crash {
  std::vector<Candidate*> among;
  std::string message;
};

// What one launch says of a test. It is that of its first try, in the worst of its variants.
struct Shown {
  bool failed = false;
  bool is_machines_fault = false;
  std::string message;
};
using ShownTests = std::map<std::array<std::string_view, 3>, Shown>;

class Scheduler {
 public:
  Scheduler(const Invoker& command, const RepeatTerms& terms)
      : command_{command}, terms_{terms}, infrastructure_{terms.settings} {}

  // A slow test must not keep quick ones from their repeats. Of the slow ones, a few launches of many teach more than
  // many launches of a few.
  void divide(std::span<Candidate> candidates) {
    std::vector<Candidate*> waiting;
    for (auto& candidate : candidates) waiting.push_back(&candidate);
    const auto rank = [](const Candidate* one) {
      const bool is_suspect = one->passes_to_clear > 0 || one->vetted.flaked_in_job;
      return std::tuple{!is_suspect, one->vetted.why == Suspicion::in_edited_file, one->seconds};
    };
    std::ranges::stable_sort(waiting, {}, rank);
    const auto repeats = static_cast<double>(detectors::attempts_to_show(terms_.settings.door_rate));
    for (const auto room : {std::max(terms_.budget / 2 / repeats, terms_.overhead), terms_.budget / 3}) {
      Batch batch;
      std::erase_if(waiting, [&](Candidate* one) {
        return (batch.launch_seconds + one->seconds <= room) && (add(batch, *one), true);
      });
      open(std::move(batch));
    }
    // What has failed already is worth a batch of its own.
    for (auto* one : waiting) {
      if (Batch batch; !std::get<0>(rank(one)) || waiting.size() == 1) add(batch, *one), open(std::move(batch));
    }
  }

  double run() {
    while (auto* batch = next()) {
      launch(*batch);
      if (spent_ < next_note_) continue;
      say_note(fmt::format("still vetting, after {:.0f} of {:.0f} s", spent_, terms_.budget));
      next_note_ = spent_ + seconds_between_notes;
    }
    for (auto& batch : batches_) {
      for (auto& member : batch.members) {
        if (!member.has_left && !member.failures.empty()) leave(member, Hindrance::keeps_failing);
      }
    }
    // A crash that was never traced to one of its tests is still no less real. The smallest groups are the last.
    std::for_each(crashes_.rbegin(), crashes_.rend(), [](const Crash& crash) {
      const auto has_failed = [](const Candidate* one) { return failures_in(one->vetted.repeats) > 0; };
      if (std::ranges::any_of(crash.among, has_failed)) return;
      for (auto* one : crash.among) {
        one->vetted.repeats += "FP";
        one->vetted.message =
            fmt::format("With {} in one launch: {}", count_of(std::ssize(crash.among), "test"), crash.message);
        one->needs_neighbours = true;
      }
    });
    return spent_;
  }

 private:
  static void add(Batch& batch, Candidate& candidate) {
    batch.members.push_back({&candidate});
    batch.selection.tests.push_back(candidate.vetted.test);
    batch.launch_seconds += candidate.seconds;
  }

  void open(Batch batch) {
    if (batch.members.empty()) return;
    batch.selection.first = terms_.first;
    batch.launch_seconds += terms_.overhead;
    batches_.push_back(std::move(batch));
  }

  bool is_open(const Member& member) const {
    return !member.has_left && (!member.failures.empty() || terms_.needs_more(*member.candidate));
  }

  bool has_time_for(const Batch& batch) const {
    if (batch.hangs == detectors::most_hung_reruns || batch.launches == most_launches_of_a_batch) return false;
    return std::ranges::any_of(batch.members, [&](const Member& member) {
      const bool has_failed = !member.failures.empty() || failures_in(member.candidate->vetted.repeats) > 0;
      // However slow its test, each run must bring a finding nearer to being cleared.
      if (member.candidate->passes_to_clear > 0 && batch.launches == 0) return is_open(member);
      return is_open(member) && spent_ + batch.launch_seconds <= terms_.budget * (has_failed ? overtime : 1);
    });
  }

  // The batches share the time.
  Batch* next() {
    Batch* chosen = nullptr;
    for (auto& batch : batches_) {
      if ((chosen == nullptr || batch.spent < chosen->spent) && has_time_for(batch)) chosen = &batch;
    }
    return stop_signal() == 0 ? chosen : nullptr;
  }

  ShownTests read_outcomes(const Report& report) {
    ShownTests shown;
    std::set<std::array<std::string_view, 4>> tried;
    for (const auto& test : report.executions) {
      if (test.outcome == Outcome::skipped || test.replayed) continue;
      auto& one = shown[{test.suite, test.name, test.folder}];
      if (!tried.insert({test.suite, test.name, test.folder, test.variant}).second || test.outcome == Outcome::passed)
        continue;
      one = {true, !infrastructure_.match(test.message, test.trace).empty(),
             detectors::headline_of(test.message, test.trace)};
    }
    return shown;
  }

  void launch(Batch& batch) {
    const auto start = Clock::now();
    const auto limit = terms_.time_limit(batch.selection);
    const auto invocation = command_.invoke(batch.selection, {true, is_past(after(limit))});
    const auto took = std::max(Seconds{Clock::now() - start}, invocation ? invocation->took : Seconds{}).count();
    spent_ += took;
    batch.spent += took;
    ++batch.launches;
    if (stop_signal() != 0) return;
    if (!invocation) return split(batch);
    invocation->timed_out ? void(++batch.hangs) : void(batch.launch_seconds = took);

    const auto report = invocation->read(terms_.run);
    const auto shown = read_outcomes(report);
    const bool any_failed = std::ranges::any_of(shown, [](const auto& test) { return test.second.failed; });
    const bool broke = invocation->timed_out ||
                       (!report.problems.empty() &&
                        !detectors::matched_no_test(report, invocation->exit_code, !invocation->files.empty()));
    if (!broke && !batch.crash.empty()) return trace_crash(batch);
    const auto death = !broke                  ? ""
                       : invocation->timed_out ? fmt::format("It hung, and was killed after {:.0f} s", limit)
                                               : report.problems.front();
    std::int64_t silent = 0;
    for (auto& member : batch.members) {
      if (member.has_left) continue;
      const auto& test = member.candidate->vetted.test;
      if (const auto found = shown.find({test.suite, test.name, test.folder}); found != shown.end()) {
        count(member, found->second);
      } else if (broke && (invocation->timed_out || !any_failed)) {
        count(member, {.failed = true, .message = death});
        if (++silent > 1) batch.crash = death;
      } else if (!any_failed) {
        leave(member, Hindrance::not_selected);
      }
    }
    move_to_neighbours(batch);
  }

  static void leave(Member& member, Hindrance hindrance) {
    member.has_left = true;
    member.candidate->hindrance = hindrance;
  }

  static void count(Member& member, const Shown& shown) {
    auto& vetted = member.candidate->vetted;
    if (shown.is_machines_fault) return;
    if (!shown.failed) {
      vetted.repeats += std::exchange(member.failures, "") + 'P';
      member.has_passed = true;
      return;
    }
    if (failures_in(vetted.repeats) == 0) vetted.message = shown.message;
    member.failures += 'F';
    if (member.failures.size() ==
        (member.has_passed || member.candidate->needs_neighbours ? failures_at_most : failures_apart))
      leave(member, Hindrance::keeps_failing);
  }

  // Its halves begin anew, so that it can show in one of them.
  void trace_crash(Batch& batch) {
    auto& crash = crashes_.emplace_back(Crash{.message = batch.crash});
    for (const auto& member : batch.members) {
      if (member.has_left) continue;
      if (!member.failures.empty()) crash.among.push_back(member.candidate);
      if (auto& repeats = member.candidate->vetted.repeats; failures_in(repeats) == 0) repeats.clear();
    }
    split(batch);
  }

  // The runner may have a limit on how many tests it can be given.
  void split(Batch& batch) {
    std::array<Batch, 2> halves;
    for (std::size_t at = 0; at < batch.members.size(); ++at) {
      auto& member = batch.members[at];
      if (member.has_left) continue;
      member.has_left = true;
      batch.members.size() == 1 ? leave(member, Hindrance::not_selected)
                                : add(halves.at(at * 2 / batch.members.size()), *member.candidate);
    }
    for (auto& half : halves) open(std::move(half));
  }

  // One that never passes apart from them may need the other tests of its file, as it has them in CI.
  void move_to_neighbours(Batch& from) {
    const auto home_of = [](const Test& test) {
      return std::pair{test.folder, test.file.empty() ? test.suite : test.file};
    };
    Batch batch;
    std::set<std::pair<std::string, std::string>> homes;
    for (auto& member : from.members) {
      auto& candidate = *member.candidate;
      if (candidate.hindrance != Hindrance::keeps_failing || member.has_passed || candidate.needs_neighbours) continue;
      candidate.hindrance = Hindrance::none;
      candidate.needs_neighbours = true;
      add(batch, candidate);
      homes.insert(home_of(candidate.vetted.test));
    }
    if (homes.empty()) return;
    batch.selection.tests.clear();
    std::ranges::copy_if(terms_.all_tests, std::back_inserter(batch.selection.tests),
                         [&](const Test& test) { return homes.contains(home_of(test)); });
    open(std::move(batch));
  }

  const Invoker& command_;
  const RepeatTerms& terms_;
  detectors::InfrastructureMatcher infrastructure_;
  std::list<Batch> batches_;
  std::vector<Crash> crashes_;
  double spent_ = 0;
  double next_note_ = seconds_between_notes;
};

}  // namespace

double repeat_candidates(const Invoker& command, std::span<Candidate> candidates, const RepeatTerms& terms) {
  Scheduler scheduler{command, terms};
  scheduler.divide(candidates);
  return scheduler.run();
}

}  // namespace deflake::client
