#pragma once

#include "client/causes/leftovers.hpp"
#include "client/naming.hpp"
#include "client/test_command.hpp"
#include "detectors/causes/bench.hpp"

namespace deflake::client {

using detectors::Trial;

// Runs one test through the user's command, in a fresh process for each trial, until a deadline or a signal.
class TestBench final : public detectors::Bench {
 public:
  TestBench(const Invoker& command, Test test, Clock::time_point deadline)
      : command_{command}, test_{std::move(test)}, deadline_{deadline} {}

  // Settles which test a person means, by running it. Where the text is not enough, the whole command runs to show
  // which there are. These launches are not made again as the first trials.
  Result<void> find(const TypedTest& typed);
  // Every test of the whole command, which runs for that unless it has.
  const std::vector<Test>& all_tests();

  Trial run(const Conditions& conditions) override;
  void announce(const std::string& what) override;
  bool clear_leftovers() override;
  void restore_leftovers() override;

  // From now on, files that the tests leave in the working checkout are told from those that are there.
  void watch_for_leftovers() { leftovers_.emplace(); }

  void turn_to(Test test) { test_ = std::move(test); }
  const Test& test() const { return test_; }
  std::int64_t launches() const { return launches_; }
  const std::string& last_output() const { return output_; }

 private:
  Trial try_once(const Conditions& conditions);
  Result<Invocation> launch(const Conditions& conditions, bool with_test);
  Trial judge(const Conditions& conditions, const Invocation& invocation);
  void adopt(const Report& report, Trial& trial);
  bool is_over() const { return stop_signal() != 0 || Clock::now() > deadline_; }

  const Invoker& command_;
  Test test_;
  Clock::time_point deadline_;
  std::optional<Trial> first_alone_;
  std::optional<Invocation> first_whole_;
  std::optional<std::vector<Test>> all_tests_;
  std::optional<Leftovers> leftovers_;
  bool clears_leftovers_ = false;
  double longest_alone_ = 0;
  double longest_whole_ = 0;
  std::int64_t launches_ = 0;
  std::string output_;
};

}  // namespace deflake::client
