#pragma once

#include "client/invocation.hpp"

namespace deflake::client {

// Whatever runs the tests.
struct Invoker {
  virtual ~Invoker() = default;
  // Otherwise it runs them all, whatever the selection.
  virtual bool selects_tests() const = 0;

  // An error means that it cannot select these tests.
  virtual Result<Invocation> invoke(const runners::Selection& selection, Manner manner) const = 0;

  // The same command in a `copy` of the checkout at `root`, which differs in the `changed` files. Null where it would
  // not run that copy's code.
  virtual std::unique_ptr<Invoker> in_copy(const fs::path& /*root*/, const fs::path& /*copy*/,
                                           const Words& /*changed*/) const {
    return nullptr;
  }
  virtual bool has_suites() const { return true; }
  // With its words and flags alone.
  virtual Recipe recipe() const { return {}; }
};

struct CommandOptions {
  Words words;
  Words reports;       // Those that it writes by itself.
  std::string runner;  // As for runners::recognise.
};

// The user's test command, with its runner if we know that. Once it has run, signals go on to it and do not end us.
class TestCommand final : public Invoker {
 public:
  // Refuses a command whose results we would have no way to see, unless `exit_code_is_enough`. Only
  // otherwise is the runner behind a wrapper looked for.
  static Result<TestCommand> from(const CommandOptions& options, bool exit_code_is_enough = false);

  bool selects_tests() const override { return runner_ != nullptr; }

  const runners::Runner* runner() const { return runner_; }
  bool is_behind_script() const { return runner_word_ == runners::unseen; }
  // Otherwise it is a script or a build, which may go on to other steps once all its tests pass.
  bool is_only_its_runner() const {
    return runner_ != nullptr && runner_word_ != runners::unseen && !runner_->is_build_tool;
  }
  bool has_suites() const override { return runner_ == nullptr || runner_->has_suites; }
  bool repeats_tests() const { return runner_ != nullptr && runner_->repeats; }
  bool has_reports() const { return runner_ != nullptr || !reports_.empty(); }
  bool can_run_in_parallel() const { return reports_.empty() && (runner_ == nullptr || !runner_->is_build_tool); }

  // Such as "py3.11", or "".
  std::string runtime() const;

  Result<Invocation> invoke(const runners::Selection& selection, Manner manner) const override;
  std::unique_ptr<Invoker> in_copy(const fs::path& root, const fs::path& copy, const Words& changed) const override;
  Recipe recipe() const override { return {words_, runner_name_, reports_}; }
  // As in_copy, for a copy in which its programs have been built.
  std::unique_ptr<Invoker> in_built_copy(const fs::path& root, const fs::path& copy, const Words& changed) const;

 private:
  Result<runners::Plan> plan_for(const runners::Selection& selection, const fs::path& scratch, bool is_repeat) const;
  void weigh_exit(Invocation& done) const;
  std::string lack_of_report(const runners::Plan& plan) const;

  Words words_;
  Words reports_;
  const runners::Runner* runner_ = nullptr;
  std::size_t runner_word_ = 0;
  std::string runner_name_;  // As it was given.
};

// The runtime on the PATH that these reports come from, so that they get the same variant from `upload` as from `run`.
std::string runtime_of(const std::vector<File>& files);

}  // namespace deflake::client
