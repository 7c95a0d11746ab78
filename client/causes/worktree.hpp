#pragma once

#include "client/checkout.hpp"
#include "client/test_command.hpp"

namespace deflake::client {

// A second working tree of the checkout's repository, which is removed afterwards.
class Worktree {
 public:
  // `build` is a shell command, or empty.
  Worktree(const Checkout& checkout, std::string build) : checkout_{checkout}, build_{std::move(build)} {}
  Worktree(const Worktree&) = delete;
  Worktree& operator=(const Worktree&) = delete;
  ~Worktree();

  // Checks the commit out and builds it. The command then runs there, until the next call.
  Result<std::unique_ptr<Invoker>> go_to(const std::string& commit, const TestCommand& command,
                                         Clock::time_point deadline);

 private:
  Result<void> check_out(const std::string& commit, Clock::time_point deadline);

  const Checkout& checkout_;
  std::string build_;
  Scratch scratch_;
  fs::path path_ = scratch_.path / checkout_.root().filename();
  std::optional<Clock::time_point> last_checkout_;
};

}  // namespace deflake::client
