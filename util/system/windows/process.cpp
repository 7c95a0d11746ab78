#include "util/system/process.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <thread>

#include <io.h>
#include <uv.h>

#include "util/system/windows_commands.hpp"
#include "util/text.hpp"

namespace deflake {
namespace {

using Words = std::vector<std::string>;
using SteadyClock = std::chrono::steady_clock;

constexpr int code_of_killed = 128 + 9;

std::atomic<int> received{0};
std::atomic<bool> signal_ends_reading{false};

BOOL WINAPI note_signal(DWORD event) {
  received = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? SIGINT : SIGTERM;
  if (signal_ends_reading) CancelIoEx(GetStdHandle(STD_INPUT_HANDLE), nullptr);
  return TRUE;
}

// A child, with all that it starts. They end with us, even if we are killed.
class Job {
 public:
  Job() { set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  // A daemon, such as Gradle's, outlives a command that ended by itself.
  ~Job() {
    set_limits(0);
    CloseHandle(handle_);
  }

  void add(HANDLE process) { AssignProcessToJobObject(handle_, process); }
  void end() { TerminateJobObject(handle_, code_of_killed); }
  bool is_empty() {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
    QueryInformationJobObject(handle_, JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr);
    return counts.ActiveProcesses == 0;
  }

 private:
  void set_limits(DWORD flags) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    SetInformationJobObject(handle_, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  }

  HANDLE handle_ = CreateJobObjectW(nullptr, nullptr);
};

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Names are the same whatever their case.
Words environment_for(const Launch& launch) {
  auto variables = environment();
  for (const auto& added : launch.environment) {
    std::erase_if(variables, [&](const auto& one) { return equals_ignoring_case(one.first, added.first); });
    variables.insert(added);
  }
  Words entries;
  for (const auto& [name, value] : variables) entries.push_back(std::string{name}.append("=").append(value));
  return entries;
}

// With the file of its program, or without any word if there is none.
Words resolved(Words words) {
  words.front() = replace_all(find_program(words.front()), "/", "\\");
  return words.front().empty() ? Words{} : words;
}

class Child {
 public:
  explicit Child(const Handling& handling) : handling_{handling} {
    uv_loop_init(&loop_);
    loop_.data = this;
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    uv_walk(
        &loop_, [](uv_handle_t* handle, void* /*unused*/) { uv_close(handle, nullptr); }, nullptr);
    uv_run(&loop_, UV_RUN_DEFAULT);
    uv_loop_close(&loop_);
  }

  Ending run(const Launch& launch) {
    const auto words = resolved(launch.words);
    if (words.empty()) return {127, "No such file or directory"};
    if (auto unfit = windows::why_unfit(words)) return {126, std::move(*unfit)};
    if (const int error = spawn(words, launch); error != 0) return {126, uv_strerror(error)};
    uv_timer_init(&loop_, &tick_);
    uv_timer_start(
        &tick_, [](uv_timer_t* /*timer*/) {}, 20, 20);
    // A daemon that it leaves behind may hold the pipe open, so its own end is what we wait for.
    while (!has_ended_) {
      step();
      watch();
    }
    while (stopped_at_ && !job_.is_empty() && !is_killed_) {
      step();
      watch();
    }
    for (int left = 64; left > 0 && is_reading_ && has_unread_output(); --left) step();
    return ending_;
  }

 private:
  static Child& of(uv_loop_t* loop) { return *static_cast<Child*>(loop->data); }

  int spawn(const Words& words, const Launch& launch) {
    static std::mutex mutex;  // A child must inherit no other's pipe.
    const std::scoped_lock lock{mutex};
    std::array<uv_file, 2> ends{-1, 1};
    if (const int error = handling_.output ? uv_pipe(ends.data(), UV_NONBLOCK_PIPE, 0) : 0; error != 0) return error;
    const auto stream = [](bool is_used, int file) {
      return uv_stdio_container_t{is_used ? UV_INHERIT_FD : UV_IGNORE, {.fd = file}};
    };
    std::array streams{stream(!handling_.background, 0), stream(true, ends[1]),
                       stream(!handling_.drops_errors, handling_.background || handling_.joins_errors ? ends[1] : 2)};
    const auto line = windows::line_for_cmd(words);
    auto own = line ? Words{variable("SystemRoot") + R"(\System32\cmd.exe)", *line} : words;
    auto entries = environment_for(launch);
    auto arguments = pointers_to(own);
    auto variables = pointers_to(entries);
    const uv_process_options_t options{
        .exit_cb = [](uv_process_t* process, std::int64_t code, int /*signal*/) { of(process->loop).note_end(code); },
        .file = arguments.front(),
        .args = arguments.data(),
        .env = variables.data(),
        .cwd = launch.folder.empty() ? nullptr : launch.folder.c_str(),
        .flags = line ? unsigned{UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS} : 0U,
        .stdio_count = static_cast<int>(streams.size()),
        .stdio = streams.data()};
    const int error = uv_spawn(&loop_, &process_, &options);
    if (error == 0) job_.add(process_.process_handle);
    if (handling_.output) {
      _close(ends[1]);
      read_from(ends[0]);
    }
    return error;
  }

  void read_from(uv_file file) {
    uv_pipe_init(&loop_, &output_, 0);
    uv_pipe_open(&output_, file);
    const auto lend = [](uv_handle_t* pipe, std::size_t /*wanted*/, uv_buf_t* buffer) {
      auto& room = of(pipe->loop).buffer_;
      *buffer = uv_buf_init(room.data(), static_cast<unsigned>(room.size()));
    };
    const auto take = [](uv_stream_t* pipe, ssize_t size, const uv_buf_t* buffer) {
      size < 0 ? void(of(pipe->loop).is_reading_ = false) : void(of(pipe->loop).read_.append(buffer->base, size));
    };
    is_reading_ = uv_read_start(reinterpret_cast<uv_stream_t*>(&output_), lend, take) == 0;
  }

  bool has_unread_output() const {
    DWORD size = 0;
    return PeekNamedPipe(output_.handle, nullptr, 0, nullptr, &size, nullptr) != 0 && size > 0;
  }

  void note_end(std::int64_t code) {
    has_ended_ = true;
    ending_.code = static_cast<int>(code);
  }

  // Output is passed on outside the library's callbacks, which no exception may leave.
  void step() {
    uv_run(&loop_, UV_RUN_ONCE);
    if (!read_.empty()) handling_.output(read_);
    read_.clear();
  }

  // The console has told every process of a Ctrl-C, so they only get their time to act on it.
  void watch() {
    if (is_killed_) return;
    if (received != 0 && !stopped_at_) stopped_at_ = SteadyClock::now();
    ending_.timed_out = !has_ended_ && handling_.is_overdue && handling_.is_overdue();
    is_killed_ = ending_.timed_out ||
                 (stopped_at_ && SteadyClock::now() - *stopped_at_ > std::chrono::seconds{time_to_clean_up});
    if (!is_killed_) return;
    job_.end();
    TerminateProcess(process_.process_handle, code_of_killed);
  }

  const Handling& handling_;
  Job job_;
  uv_loop_t loop_{};
  uv_process_t process_{};
  uv_pipe_t output_{};
  uv_timer_t tick_{};
  std::vector<char> buffer_ = std::vector<char>(65536);
  std::string read_;
  Ending ending_;
  std::optional<SteadyClock::time_point> stopped_at_;
  bool has_ended_ = false;
  bool is_reading_ = false;
  bool is_killed_ = false;
};

}  // namespace

Ending run_process(const Launch& launch, const Handling& handling) { return Child{handling}.run(launch); }

std::optional<std::string> why_unfit(const Words& words) {
  const auto whole = resolved(words);
  return whole.empty() ? std::nullopt : windows::why_unfit(whole);
}

Words in_shell(const std::string& line) { return {"cmd", "/d", "/s", "/c", line}; }

void forward_signals(bool ends_reading) {
  static std::once_flag once;
  std::call_once(once, [] { SetConsoleCtrlHandler(note_signal, TRUE); });
  signal_ends_reading = ends_reading;
}

int stop_signal() { return received; }

}  // namespace deflake
