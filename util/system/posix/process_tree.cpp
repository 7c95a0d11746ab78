#include "util/system/posix/process_tree.hpp"

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include <unistd.h>

namespace deflake {
namespace {

bool is_left(const std::pair<const pid_t, std::string>& process) {
  const auto now = living(process.first);
  return now && now->started == process.second;
}

}  // namespace

void ProcessTree::add_descendants_of(pid_t root) {
  std::map<pid_t, std::map<pid_t, std::string>> children;
  for (const auto id : all_processes()) {
    if (const auto process = living(id)) children[process->parent][id] = process->started;
  }
  for (std::vector<pid_t> next{root}; !next.empty();) {
    const auto found = std::exchange(children[next.back()], {});
    next.pop_back();
    for (const auto& [child, started] : found) {
      started_[child] = started;
      next.push_back(child);
    }
  }
}

void ProcessTree::send(int signal, pid_t spared) const {
  for (const auto& process : started_) {
    if (is_left(process) && getpgid(process.first) != spared) kill(process.first, signal);
  }
}

void ProcessTree::end_within(std::chrono::milliseconds grace) const {
  const auto deadline = std::chrono::steady_clock::now() + grace;
  while (std::ranges::any_of(started_, is_left) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  auto all = *this;
  for (const auto& process : started_) {
    if (is_left(process)) all.add_descendants_of(process.first);
  }
  all.send(SIGKILL);
}

}  // namespace deflake
