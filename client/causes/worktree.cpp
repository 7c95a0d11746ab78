#include "client/causes/worktree.hpp"

#include <thread>

#include "client/node_packages.hpp"

namespace deflake::client {
namespace {

// The error has the end of what it printed.
Result<void> run_quietly(const Launch& launch, Clock::time_point deadline) {
  std::string output;
  const auto keep = [&](std::string_view piece) { output = keep_ends(output + std::string{piece}, 600); };
  const auto ending = run_process(launch, {keep, true, is_past(deadline)});
  if (ending.code == 0) return {};
  return fail(Errc::invalid, "{}", join_present({ending.error, trim(output)}, " "));
}

}  // namespace

Worktree::~Worktree() {
  if (!last_checkout_) return;
  // Not through git, which would get the signal that may have stopped us.
  const auto link = read_bytes(path_ / ".git").value_or("");
  std::error_code ignored;
  if (auto folder = trim(link); consume(folder, "gitdir: ") && fs::path{folder}.parent_path().filename() == "worktrees")
    fs::remove_all(path_ / folder, ignored);
}

Result<void> Worktree::check_out(const std::string& commit, Clock::time_point deadline) {
  const bool is_first = !last_checkout_;
  // Python's caches, and some builds, tell a changed file by the second in which it was written.
  if (!is_first) std::this_thread::sleep_until(*last_checkout_ + std::chrono::seconds{1});
  Words words{"git", "-c", "core.hooksPath=/dev/null", "-C", (is_first ? checkout_.root() : path_).generic_string()};
  const auto action = is_first ? Words{"worktree", "add", "--quiet", "--detach", path_.generic_string(), commit}
                               : Words{"checkout", "--quiet", "--force", "--detach", commit};
  words.insert(words.end(), action.begin(), action.end());
  auto done = run_quietly({words}, deadline);
  if (fs::exists(path_)) last_checkout_ = Clock::now();
  return done;
}

Result<std::unique_ptr<Invoker>> Worktree::go_to(const std::string& commit, const TestCommand& command,
                                                 Clock::time_point deadline) {
  forward_signals();
  if (const auto done = check_out(commit, deadline); !done) return fail(Errc::invalid, "git: {}", done.error().detail);
  // A build may install packages, and must not do so through links into the user's own.
  if (build_.empty()) link_node_packages(checkout_, path_);
  const auto built =
      build_.empty() ? Result<void>{} : run_quietly({in_shell(build_), {}, path_.generic_string()}, deadline);
  if (!built) return fail(Errc::invalid, "it does not build: {}", built.error().detail);
  Words changed;
  for (const auto& file : checkout_.differences_from(commit)) changed.push_back(file.old_path);
  auto there = command.in_built_copy(checkout_.root(), path_, changed);
  if (!there) return fail(Errc::invalid, "it lacks the working folder");
  return there;
}

}  // namespace deflake::client
