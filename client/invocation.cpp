#include "client/invocation.hpp"

#include <fstream>
#include <stdexcept>
#include <thread>

#include "client/launches.hpp"
#include "client/supplement.hpp"
#include "client/terminal.hpp"
#include "detectors/verdicts/run_health.hpp"
#include "reports/console.hpp"

namespace deflake::client {
namespace {

constexpr std::size_t output_kept = 20'000;

using FileTimes = std::map<fs::path, fs::file_time_type>;

FileTimes times_of(const Words& patterns) {
  FileTimes times;
  for (const auto& pattern : patterns) {
    for (const auto& path : find_files(pattern)) {
      std::error_code error;
      if (const auto time = fs::last_write_time(path, error); !error) times[path] = time;
    }
  }
  return times;
}

void write_files(const runners::Plan& plan) {
  for (const auto& folder : plan.folders) fs::create_directory(folder);
  if (!plan.launch_folder.empty()) fs::create_directory(plan.launch_folder);
  for (const auto& [path, bytes] : plan.files) {
    if (!write_bytes(path, bytes)) throw std::runtime_error{"cannot write " + path};
    if (bytes.starts_with("#!")) fs::permissions(path, fs::perms::owner_all);
  }
}

void join_parts(const runners::Plan& plan, Invocation& done) {
  for (const auto& [path, parts] : plan.joined) {
    std::string whole;
    for (const auto& part : parts) {
      const auto bytes = read_bytes(part).value_or("");
      whole += bytes.substr(whole.empty() ? 0 : bytes.find('\n') + 1);
    }
    if (!write_bytes(path, whole)) done.account.problems.push_back("Cannot write " + quote(path));
  }
}

void add_report(const runners::Plan& plan, File file, Invocation& done) {
  if (plan.reports_in == nullptr) return done.files.push_back(std::move(file));
  auto reports = plan.reports_in(file.bytes);
  std::int64_t launch = 0;
  for (auto& report : reports) done.files.push_back({file.name, std::move(report), reports.size() > 1 ? ++launch : 0});
}

Words both(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Passes a runner's output on, and notes what its report will not say.
class Listener {
 public:
  Listener(const runners::Plan& plan, Invocation& invocation, bool shown, std::ostream& report)
      : plan_{plan}, invocation_{invocation}, shown_{shown}, report_{report} {}

  void take(std::string_view piece) {
    if (!plan_.output_report.empty()) report_ << piece;
    if (plan_.show_line == nullptr) pass(piece);
    line_ += piece;
    std::string_view rest = line_;
    while (contains(rest, "\n")) take_line_of_output(take_line(rest));
    line_ = std::string{rest.size() > output_kept * 100 ? std::string_view{} : rest};
    if (shown_) std::fflush(stdout);
  }

 private:
  void take_line_of_output(std::string_view line) {
    if (plan_.read_line) plan_.read_line(reports::without_escapes(line), invocation_.account);
    if (plan_.show_line != nullptr) pass(plan_.show_line(line));
  }

  void pass(std::string_view text) {
    if (shown_) {
      std::fwrite(text.data(), 1, text.size(), stdout);
    } else if (auto& output = invocation_.output; output.append(text).size() > 2 * output_kept) {
      output.erase(0, output.size() - output_kept);
    }
  }

  const runners::Plan& plan_;
  Invocation& invocation_;
  bool shown_;
  std::ostream& report_;
  std::string line_;
};

Invocation launch_all(const runners::Plan& plan, const fs::path& output_path, Handling handling) {
  Invocation done{.account = plan.account, .started_others = false};
  auto& problems = done.account.problems;
  std::ofstream output;  // A runner may print gigabytes.
  if (!plan.output_report.empty()) output.open(output_path, std::ios::binary);
  Listener listener{plan, done, !handling.background, output};
  if (handling.background || !plan.output_report.empty() || plan.read_line)
    handling.output = [&](std::string_view piece) { listener.take(piece); };
  for (const auto& launch : plan.launches) {
    const auto ending = run_process(launch, handling);
    done.started_others |= ending.started_others;
    if (!ending.error.empty())
      problems.push_back(fmt::format("Cannot run {}: {}", quote(launch.words.front()), ending.error));
    if (static_cast<unsigned>(ending.code) > static_cast<unsigned>(done.exit_code)) done.exit_code = ending.code;
    done.timed_out |= ending.timed_out;
    if (done.timed_out || stop_signal() != 0) break;
  }
  // A test may print anything, so a sign counts only where it could be why the runner failed.
  if (done.exit_code == 0) problems = plan.account.problems;
  if (plan.output_report.empty()) return done;
  output.close();
  auto report = output ? read_report(output_path)
                       : fail(Errc::invalid, "Cannot keep the runner's output in {}", quote(output_path.string()));
  if (!report) problems.push_back(report.error().detail);
  if (report && !report->empty()) add_report(plan, {plan.output_report, std::move(*report)}, done);
  return done;
}

// Whether the command has got as far as a report. One that is still being written is not yet readable.
bool has_reported(const runners::Plan& plan, const FileTimes& before, const fs::path& output_path) {
  if (std::error_code none; fs::file_size(output_path, none) > 0 && !none) return true;
  auto patterns = plan.reports;
  if (!plan.launch_folder.empty()) patterns.push_back(plan.launch_folder + "/*");
  return std::ranges::any_of(times_of(patterns), [&](const auto& file) {
    if (file.first.extension() == ".account" || (before.contains(file.first) && before.at(file.first) == file.second))
      return false;
    auto bytes = read_report(file.first).value_or("");
    if (runners::Account unused; plan.amend_report) bytes = plan.amend_report(std::move(bytes), unused);
    const auto report = read_files({{file.first.generic_string(), std::move(bytes)}}, {});
    return report && report->problems.empty();
  });
}

void show_failures(const Report& report) {
  for (const auto& test : report.executions) {
    if (test.outcome != Outcome::failed) continue;
    say("FAILED " + title_of(test.suite, test.name), Colour::red);
    for (auto rest = test.trace; !rest.empty();) say(fmt::format("  {}", take_line(rest)));
  }
  say(fmt::format("{} passed, {} failed, {} skipped", report.counts.passed, report.counts.failed,
                  report.counts.skipped));
}

}  // namespace

Invocation carry_out(const runners::Plan& plan, const fs::path& scratch, const Manner& manner) {
  write_files(plan);
  const auto before = times_of(plan.reports);
  const auto start = fs::file_time_type::clock::now();
  // So that a report rewritten at once gets another time.
  const auto is_recent = [&](const auto& file) { return start - file.second < std::chrono::milliseconds{20}; };
  if (std::ranges::any_of(before, is_recent)) std::this_thread::sleep_for(std::chrono::milliseconds{20});

  const auto output_path = scratch / ".output";
  bool is_free = false;
  const auto is_overdue = [&] {
    if (is_free || !manner.is_overdue()) return false;
    is_free = manner.only_until_report && has_reported(plan, before, output_path);
    return !is_free;
  };
  Handling handling{.background = manner.background, .joins_errors = plan.reads_errors};
  if (manner.is_overdue) handling.is_overdue = is_overdue;
  const auto launched = Clock::now();
  auto done = launch_all(plan, output_path, handling);
  done.took = Clock::now() - launched;
  join_parts(plan, done);
  for (const auto& [path, time] : times_of(both(plan.reports, done.account.reports))) {
    // A report is this invocation's only if it was written since. File times can be coarse.
    if ((before.contains(path) && before.at(path) == time) || time < start - std::chrono::seconds{2}) continue;
    auto bytes = read_report(path);
    if (!bytes) done.account.problems.push_back(bytes.error().detail);
    const bool ours = path.generic_string().starts_with(scratch.lexically_normal().generic_string());
    File file{(ours ? path.lexically_relative(scratch) : path).generic_string(), std::move(bytes).value_or("")};
    if (std::error_code ignored; path.filename().string().starts_with(scratch.filename().string())) {
      fs::remove(path, ignored);
    } else if (!ours) {
      done.in_workspace.push_back(file.name);
    }
    if (plan.numbers_reports) file.launch = std::ssize(done.files) + 1;
    add_report(plan, std::move(file), done);
  }
  if (!plan.launch_folder.empty()) collect_launches(plan.launch_folder, done);
  for (auto& file : done.files) {
    if (plan.amend_report) file.bytes = plan.amend_report(std::move(file.bytes), done.account);
  }
  if (plan.shows_failures && !manner.background) show_failures(done.read({}));
  done.outputs = both(plan.outputs, done.account.outputs);
  return done;
}

void KeptOutputs::keep() {
  if (files_) return;
  files_.emplace();
  for (const auto& [path, time] : times_of(both(first_.in_workspace, first_.outputs))) {
    // Not /dev/null or a link, in whose place they would be put back.
    if (std::error_code ignored; !fs::is_regular_file(fs::symlink_status(path, ignored))) continue;
    if (auto bytes = read_bytes(path)) files_->push_back({path.generic_string(), std::move(*bytes)});
  }
}

KeptOutputs::~KeptOutputs() {
  if (!files_) return;
  for (const auto& file : *files_) {
    if (read_bytes(file.name) != file.bytes) write_bytes(file.name, file.bytes);
  }
}

Report Invocation::read(const Parameters& run) const {
  Supplement seen;
  seen.add_problems(account.problems);
  auto all = files;
  all.push_back(seen.file());
  auto found = read_files(all, run);
  auto report = found ? std::move(*found) : Report{};
  if (!found) report.problems.push_back(found.error().detail);
  if (auto problem = detectors::exit_problem({.exit_code = exit_code}, report))
    report.problems.push_back(std::move(*problem));
  return report;
}

}  // namespace deflake::client
