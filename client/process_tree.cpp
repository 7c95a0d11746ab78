#include "client/process_tree.hpp"

#include <csignal>
#include <thread>

#include <unistd.h>

#include "client/files.hpp"

namespace deflake::client {
namespace {

struct LivingProcess {
  pid_t parent = 0;
  std::string started;
};

std::optional<LivingProcess> living(pid_t process) {
  const auto state = read_bytes(fmt::format("/proc/{}/stat", process)).value_or("");
  const auto fields = split(std::string_view{state}.substr(state.rfind(')') + 1), " ");  // Those that follow its name.
  if (fields.size() < 20 || fields[0] == "Z") return std::nullopt;
  return LivingProcess{static_cast<pid_t>(parse_integer(fields[1]).value_or(0)), std::string{fields[19]}};
}

bool is_left(const std::pair<const pid_t, std::string>& process) {
  const auto now = living(process.first);
  return now && now->started == process.second;
}

}  // namespace

void ProcessTree::add_descendants_of(pid_t root) {
  std::map<pid_t, std::map<pid_t, std::string>> children;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{"/proc", ignored}) {
    const auto id = static_cast<pid_t>(parse_integer(entry.path().filename().string()).value_or(0));
    if (const auto process = id > 0 ? living(id) : std::nullopt) children[process->parent][id] = process->started;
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

}  // namespace deflake::client
