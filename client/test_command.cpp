#include "client/test_command.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include <nlohmann/json.hpp>

#include "client/evidence.hpp"
#include "client/session.hpp"
#include "client/terminal.hpp"
#include "detectors/verdicts/run_health.hpp"
#include "reports/console.hpp"
#include "util/names.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

constexpr std::size_t output_kept = 20'000;

std::string version_of(const Runtime& runtime, const std::string& program) {
  if (runtime.prefix.empty()) return "";
  const auto output = output_of({program, std::string{runtime.option}}, true).value_or("");
  const auto version = groups<1>(RE2{std::string{runtime.version}}, output);
  return version ? fmt::format("{}{}", runtime.prefix, version->front()) : "";
}

// The interpreter in the command, or else the one that its runner's script names.
std::string interpreter_of(const Words& words, std::size_t runner_word) {
  static const RE2 shebang{R"(\A#!(?:\S*/env +)?(\S*(?:python|pypy)[\d.]*)\s)"};
  for (std::size_t index = 0; index < runner_word; ++index) {
    if (base_name(words[index]).starts_with("py")) return words[index];
  }
  const auto script = read_bytes(find_program(words[runner_word])).value_or("");
  const auto found = groups<1>(shebang, std::string_view{script}.substr(0, 300));
  return found ? std::string{found->front()} : "python3";
}

using Stamps = std::map<fs::path, fs::file_time_type>;

Stamps stamps_of(const Words& patterns) {
  Stamps stamps;
  for (const auto& pattern : patterns) {
    for (const auto& path : find_files(pattern)) {
      std::error_code error;
      if (const auto time = fs::last_write_time(path, error); !error) stamps[path] = time;
    }
  }
  return stamps;
}

// Passes a runner's output on, and notes what its report will not say.
class Listener {
 public:
  Listener(const Plan& plan, Trial& trial, bool shown) : plan_{plan}, trial_{trial}, shown_{shown} {}

  void take(std::string_view piece) {
    if (!plan_.go_events.empty()) events += piece;
    if (!plan_.translate) pass(piece);
    line_ += piece;
    std::string_view rest = line_;
    while (contains(rest, "\n")) take_line_of_output(take_line(rest));
    line_ = std::string{rest.size() > output_kept * 100 ? std::string_view{} : rest};
  }

  std::string events;

 private:
  void take_line_of_output(std::string_view line) {
    for (const auto& sign : plan_.signs_of_crash) {
      if (trial_.problems.empty() && contains(reports::without_escapes(line), sign))
        trial_.problems.push_back(
            fmt::format("The runner said: {}", shorten(trim(reports::without_escapes(line)), 300)));
    }
    if (!plan_.translate) return;
    const auto event = line.starts_with('{') ? nlohmann::json::parse(line, nullptr, false) : nlohmann::json{};
    if (!event.is_object()) return pass(fmt::format("{}\n", line));
    if (event.contains("Output") && event["Output"].is_string()) pass(event["Output"].get<std::string>());
  }

  void pass(std::string_view text) {
    if (shown_) {
      std::fwrite(text.data(), 1, text.size(), stdout);
      std::fflush(stdout);
    } else if (trial_.output.append(text).size() > 2 * output_kept) {
      trial_.output.erase(0, trial_.output.size() - output_kept);
    }
  }

  const Plan& plan_;
  Trial& trial_;
  bool shown_;
  std::string line_;
};

void launch_all(const Plan& plan, std::optional<Clock::time_point> background, Trial& trial) {
  Listener listener{plan, trial, !background};
  Handling handling{.background = background.has_value(), .deadline = background};
  if (background || !plan.go_events.empty() || !plan.signs_of_crash.empty()) {
    handling.output = [&](std::string_view piece) { listener.take(piece); };
  }
  for (const auto& launch : plan.launches) {
    const auto ending = run_process(launch, handling);
    // A test may print anything, so a sign counts only where it could be why the runner failed.
    if (ending.code == 0 && !plan.hides_failures) trial.problems.clear();
    if (!ending.error.empty())
      trial.problems.push_back(fmt::format("Cannot run {}: {}", quote(launch.words.front()), ending.error));
    if (static_cast<unsigned>(ending.code) > static_cast<unsigned>(trial.exit_code)) trial.exit_code = ending.code;
    trial.timed_out |= ending.timed_out;
    if (trial.timed_out || stop_signal() != 0) break;
  }
  if (!listener.events.empty()) trial.files.push_back({plan.go_events, std::move(listener.events)});
}

// A report is this execution's only if it was written since `before` was taken. File times can be coarse.
void collect(const Words& patterns, const Stamps& before, fs::file_time_type start, const fs::path& scratch,
             Trial& trial) {
  for (const auto& [path, time] : stamps_of(patterns)) {
    const auto earlier = before.find(path);
    if ((earlier != before.end() && earlier->second == time) || time < start - std::chrono::seconds{2}) continue;
    auto bytes = read_bytes(path);
    if (!bytes) trial.problems.push_back(bytes.error().detail);
    const bool ours = path.string().starts_with(scratch.string());
    trial.files.push_back({ours ? path.lexically_relative(scratch) : path, std::move(bytes).value_or("")});
    if (!ours) trial.in_workspace.push_back(trial.files.back());
  }
}

bool has_option(const Words& words, std::string_view option) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return consume(word, option) && (word.empty() || (word.starts_with('=') && !is_among(word, {"=0", "=false"})));
  });
}

}  // namespace

Result<TestCommand> TestCommand::from(const Options& options, bool exit_code_is_enough) {
  if (options.command.empty()) return fail(Errc::malformed, "name the test command after --, as in: -- pytest tests/");
  TestCommand command;
  command.words_ = options.command;
  command.reports_ = options.reports;
  const auto named = from_name<Runner>(options.runner == "googletest" ? "gtest" : options.runner);
  if (!named && !is_among(options.runner, {"", "none"})) {
    return fail(Errc::malformed, "--runner must be one of {} or none, not {}", join(names_of(Runner{}), ", "),
                quote(options.runner));
  }
  for (const auto& adapter : adapters()) {
    const auto word = find_runner_word(adapter, options.command);
    if (options.runner.empty() ? !word : named != adapter.runner) continue;
    command.adapter_ = &adapter;
    command.runner_word_ = word.value_or(unseen);
    break;
  }
  if (command.has_reports() || exit_code_is_enough) return command;
  return fail(Errc::malformed,
              "cannot tell which runner {} is. Name its report with --report PATH, or its kind with --runner",
              quote(options.command.front()));
}

std::string TestCommand::runtime() const {
  if (adapter_ == nullptr) return "";
  const auto& runtime = adapter_->runtime;
  const bool is_seen_python = adapter_->runner == Runner::pytest && runner_word_ != unseen;
  return version_of(runtime, is_seen_python ? interpreter_of(words_, runner_word_) : std::string{runtime.program});
}

Result<Trial> TestCommand::execute(const Selection& selection, std::optional<Clock::time_point> background) const {
  const Scratch scratch;
  Plan plan{{{words_}}};
  if (adapter_ != nullptr) {
    auto made = adapter_->plan({words_, runner_word_, selection, scratch.path(), reports_.empty()});
    if (!made) return fail(made.error());
    plan = std::move(*made);
  }
  auto patterns = plan.reports;
  patterns.insert(patterns.end(), reports_.begin(), reports_.end());
  const auto before = stamps_of(patterns);
  const auto start = fs::file_time_type::clock::now();
  // So that a report rewritten at once gets another time.
  const auto is_recent = [&](const auto& stamp) { return start - stamp.second < std::chrono::milliseconds{20}; };
  if (std::ranges::any_of(before, is_recent)) std::this_thread::sleep_for(std::chrono::milliseconds{20});

  Trial trial;
  launch_all(plan, background, trial);
  collect(patterns, before, start, scratch.path(), trial);
  if (has_reports() && (reports_.empty() ? trial.files : trial.in_workspace).empty() && trial.problems.empty()) {
    trial.problems.push_back(
        fmt::format("The command wrote no report{}", reports_.empty() ? "" : " at " + join(reports_, " or ")));
  }
  if (stop_signal() != 0) trial.problems.push_back(fmt::format("The run was stopped by signal {}", stop_signal()));
  if (adapter_ == nullptr || trial.exit_code == 0) return trial;
  if (adapter_->is_build_tool) {
    trial.problems.push_back(fmt::format("The build failed outside its tests (exit code {})", trial.exit_code));
  }
  for (const auto option : adapter_->fail_fast) {
    if (has_option(words_, option))
      trial.problems.push_back(fmt::format("With {}, a failure may have kept other tests from running", option));
  }
  return trial;
}

std::vector<File> files_of(const Trial& trial) {
  Evidence seen;
  for (const auto& problem : trial.problems) seen.add_problem(problem);
  auto files = trial.files;
  files.push_back(seen.file());
  return files;
}

Report read_trial(const Trial& trial, const Parameters& run) {
  auto read = read_files(files_of(trial), run);
  auto report = read ? std::move(*read) : Report{};
  if (!read) report.problems.push_back(read.error().detail);
  auto problem = detectors::exit_problem({.exit_code = trial.exit_code}, report);
  if (problem) report.problems.push_back(std::move(*problem));
  return report;
}

std::string runtime_of_producer(std::string_view producer) {
  for (const auto& adapter : adapters()) {
    if (std::ranges::count(adapter.producers, producer) > 0)
      return version_of(adapter.runtime, std::string{adapter.runtime.program});
  }
  return "";
}

}  // namespace deflake::cli
