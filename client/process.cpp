#include "client/process.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/process_tree.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it.

namespace deflake::client {
namespace {

constexpr std::chrono::seconds time_to_clean_up{5};  // For what outlives a command that was told to stop.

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

// Of a process that has ended and is not yet reaped. Linux keeps the start of its last program's name. It also counts
// the page faults of the children that it waited for, and no program runs without one. Other systems do not say.
bool ran_others(pid_t process, std::string_view program) {
  constexpr std::size_t longest_name = 15;
  constexpr std::size_t faults_of_children = 8;  // Among the fields that follow its name.
  const auto state = read_bytes(fmt::format("/proc/{}/stat", process)).value_or("");
  const auto fields = split(std::string_view{state}.substr(state.rfind(')') + 1), " ");
  return !contains(state, fmt::format("({})", base_name(program).substr(0, longest_name))) ||
         fields.size() <= faults_of_children || fields[faults_of_children] != "0";
}

enum class Errors { shared, with_output, dropped };

class Child {
 public:
  Child(const Launch& launch, const Handling& handling, Errors errors) : program_{launch.words.front()} {
    const std::scoped_lock lock{families.mutex};
    const auto ends = handling.output ? make_pipe() : std::array{-1, -1};
    output_ = ends[0];
    error_ = spawn(launch, handling.background, ends[1], errors);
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
    family_.others.end_within(time_to_clean_up);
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

  int spawn(const Launch& launch, bool background, int output, Errors errors) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (output >= 0) posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (errors == Errors::with_output) posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (errors == Errors::dropped) posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (background) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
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

Ending run_process(const Launch& launch, const Handling& handling) {
  return Child{launch, handling, handling.background ? Errors::with_output : Errors::shared}.wait(handling);
}

std::optional<std::string> output_of(const Words& words, bool both) {
  std::string output;
  const Handling handling{[&](std::string_view piece) { output += piece; }, true,
                          is_past(Clock::now() + std::chrono::minutes{2})};
  const auto ending = Child{{words}, handling, both ? Errors::with_output : Errors::dropped}.wait(handling);
  return ending.code == 0 ? std::optional{std::string{trim(output)}} : std::nullopt;
}

std::string find_program(const std::string& word) {
  if (contains(word, "/")) return word;
  const auto path = variable("PATH");
  for (const auto folder : split(path, ":")) {
    const auto file = std::filesystem::path{folder} / word;
    if (std::error_code ignored; access(file.c_str(), X_OK) == 0 && is_regular_file(file, ignored)) return file;
  }
  return "";
}

std::string own_program() { return fs::read_symlink("/proc/self/exe"); }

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

std::map<std::string, std::string> environment() {
  std::map<std::string, std::string> variables;
  for (auto** entry = environ; *entry != nullptr; ++entry) {
    if (const auto* sign = std::strchr(*entry, '='))
      variables.try_emplace({*entry, static_cast<std::size_t>(sign - *entry)}, sign + 1);
  }
  return variables;
}

std::string variable(const std::string& name) {
  const auto* const value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

}  // namespace deflake::client
