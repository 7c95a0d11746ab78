#include "util/system/process.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/system/posix/process_tree.hpp"

// On posix_spawn itself, since libraries for processes reap a child before it can be looked at, or have no groups.
namespace deflake {
namespace {

using Words = std::vector<std::string>;

// A child, with what it has started.
struct Family {
  pid_t child = 0;
  bool has_own_group = false;
  ProcessTree others;

  void send(int signal) {
    others.add_descendants_of(child);
    kill(has_own_group ? -child : child, signal);
    others.send(signal, has_own_group ? child : 0);
  }
};

// Never destroyed, as the thread that passes signals on outlives main.
struct Families {
  std::mutex mutex;  // Also held while a child starts, which must inherit no other's pipe.
  std::set<Family*> all;
}& families = *new Families;

std::atomic<int> received{0};
std::array<int, 2> signal_pipe{-1, -1};

struct Signal {
  int number;
  bool from_terminal;
};

// A handler may not look for descendants, so it leaves that to a thread.
void note_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  received = number;
  const Signal signal{number, info->si_code != SI_USER && info->si_pid == 0};
  [[maybe_unused]] const auto written = write(signal_pipe[1], &signal, sizeof signal);
  errno = saved;
}

void pass_signals_on() {
  for (Signal signal{}; read(signal_pipe[0], &signal, sizeof signal) == sizeof signal;) {
    const std::scoped_lock lock{families.mutex};
    // The terminal signals its whole foreground group, so such a child has had this one already.
    for (auto* family : families.all) {
      if (family->has_own_group || !signal.from_terminal) family->send(signal.number);
    }
  }
}

std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error{errno, std::generic_category(), "pipe"};
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

class Child {
 public:
  Child(const Launch& launch, const Handling& handling) : program_{launch.words.front()} {
    const std::scoped_lock lock{families.mutex};
    const auto ends = handling.output ? make_pipe() : std::array{-1, -1};
    output_ = ends[0];
    error_ = spawn(launch, handling, ends[1]);
    if (ends[1] >= 0) close(ends[1]);
    if (error_ != 0) return;
    family_ = {pid_, handling.background};
    families.all.insert(&family_);
    if (received != 0) family_.send(received);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    leave_families();
    if (output_ >= 0) close(output_);
  }

  Ending wait(const Handling& handling) {
    if (error_ != 0) return {error_ == ENOENT ? 127 : 126, std::strerror(error_)};
    Ending ending;
    int status = 0;
    // A daemon that it leaves behind may hold the pipe open, so its own end is what we wait for.
    for (siginfo_t ended{}; ended.si_pid != pid_;) {
      const bool watching = output_ >= 0 || handling.is_overdue;
      if (watching) pass_output(handling, output_ >= 0 ? 50 : 2);
      if (waitid(P_PID, pid_, &ended, WEXITED | WNOWAIT | (watching ? WNOHANG : 0)) != 0 && errno != EINTR)
        throw std::system_error{errno, std::generic_category(), "waitid"};
      if (ended.si_pid == 0 && !ending.timed_out && handling.is_overdue && handling.is_overdue()) {
        const std::scoped_lock lock{families.mutex};
        family_.send(handling.is_asked_to_stop ? SIGTERM : SIGKILL);
        ending.timed_out = true;
      }
    }
    ending.started_others = ran_others(pid_, program_);
    leave_families();
    waitpid(pid_, &status, 0);
    family_.others.end_within(std::chrono::seconds{time_to_clean_up});
    for (int left = 64; left > 0 && output_ >= 0 && pass_output(handling, 0);) --left;
    ending.code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return ending;
  }

 private:
  void leave_families() {
    const std::scoped_lock lock{families.mutex};
    families.all.erase(&family_);
  }

  static std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (auto& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
  }

  static Words environment_for(const Launch& launch) {
    auto variables = environment();
    for (const auto& [name, value] : launch.environment) variables[name] = value;
    Words entries;
    for (const auto& [name, value] : variables) entries.push_back(std::string{name}.append("=").append(value));
    return entries;
  }

  int spawn(const Launch& launch, const Handling& handling, int output) {
    const bool background = handling.background;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (output >= 0) posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (background || handling.joins_errors) posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (handling.drops_errors) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (background) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
    sigset_t usual;
    sigemptyset(&usual);
    sigaddset(&usual, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &usual);
    posix_spawnattr_setflags(&attributes,
                             background ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP : POSIX_SPAWN_SETSIGDEF);
    auto words = launch.words;
    auto entries = environment_for(launch);
    const int error = posix_spawnp(&pid_, words.front().c_str(), &actions, &attributes, pointers_to(words).data(),
                                   pointers_to(entries).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  // Returns whether there was any.
  bool pass_output(const Handling& handling, int wait_ms) {
    pollfd ready{output_, POLLIN, 0};
    if (poll(&ready, 1, wait_ms) <= 0) return false;
    std::array<char, 65536> buffer;
    const auto size = read(output_, buffer.data(), buffer.size());
    if (size > 0) handling.output({buffer.data(), static_cast<std::size_t>(size)});
    if (size == 0) close(std::exchange(output_, -1));
    return size > 0;
  }

  std::string program_;
  pid_t pid_ = 0;
  Family family_;
  int error_ = 0;
  int output_ = -1;
};

}  // namespace

Ending run_process(const Launch& launch, const Handling& handling) { return Child{launch, handling}.wait(handling); }

// Runners keep each argument short enough, and all of them together have megabytes.
std::optional<std::string> why_unfit(const Words& /*words*/) { return std::nullopt; }

Words in_shell(const std::string& line) { return {"sh", "-c", line}; }

void forward_signals(bool ends_reading) {
  static std::once_flag once;
  std::call_once(once, [] {
    const std::scoped_lock lock{families.mutex};
    signal_pipe = make_pipe();
    std::thread{pass_signals_on}.detach();
  });
  std::signal(SIGPIPE, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action {};
    // What was ignored, as under nohup, stays so.
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_sigaction = note_signal;
    action.sa_flags = ends_reading ? SA_SIGINFO : SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

int stop_signal() { return received; }

}  // namespace deflake
