#pragma once

#include "client/checkout.hpp"
#include "client/test_command.hpp"
#include "detectors/door/edits.hpp"
#include "model/runs/run.hpp"

namespace deflake::client {

// The code that a run's own is compared with: a change's base, or on trunk the commit's parent.
class Base {
 public:
  Base(const Run& run, bool is_trunk);

  // Whether the run is of a change that rests on a base, even if the clone is too shallow to say which.
  bool is_of_a_change() const { return is_of_a_change_; }
  // Empty where it is not at hand.
  const std::string& commit() const { return commit_; }
  // Where a checkout lacks it, what to fetch.
  const std::string& remedy() const { return remedy_; }

  // From the checkout's root, and empty there.
  std::string working_folder() const { return checkout_.working_folder(); }

  // None where it is not at hand.
  const std::vector<detectors::ChangedFile>& changed_files() const { return files_; }

  // The command, in a copy of its files that lasts as long as this does. Null where it cannot run there.
  std::unique_ptr<Invoker> command_there(const Invoker& command);

 private:
  void read_changes();

  Checkout checkout_;
  std::string commit_;
  bool is_of_a_change_ = false;
  std::string remedy_;
  std::vector<detectors::ChangedFile> files_;
  std::optional<Scratch> scratch_;
};

}  // namespace deflake::client
