#include "client/setup/pipelines.hpp"

#include "client/setup/script_end.hpp"
#include "client/setup/systems.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

bool may_run_on_windows(const Lines& lines, std::size_t job) {
  static const RE2 windows{R"((?im)^[^#\n]*(?:windows|\bwin/))"};
  const auto names_it = [&](std::size_t at) {
    return finds(windows, join(lines.edited(at == Lines::none ? 0 : at, lines.end(at)), "\n"));
  };
  const auto pool = lines.child(Lines::none, "pool");
  return names_it(job) || (pool != Lines::none && names_it(pool));
}

// Otherwise a copy lacks the inputs, outputs or files that the rest of its pipeline gives it.
bool can_run_by_itself(Lines copy, std::size_t job) {
  static const RE2 given{
      R"((?m)^[^#\n]*(?:\b(?:needs|inputs|[dD]ependencies)\.\w+(?:\.\w+)* *[})=!&|,]|download-artifact|attach_workspace|DownloadPipelineArtifact|<< *parameters\.))"};
  if (job != Lines::none) copy.remove(copy.child(job, "if"));
  return !finds(given, join(copy.edited(job == Lines::none ? 0 : job, copy.end(job)), "\n"));
}

void change_file(const CiSystem& system, const std::string& path, const Setup& setup, const runners::Machine& machine,
                 PipelineChange& change) {
  const Lines original{machine.content_of(path)};
  auto lines = original;
  Lines::Words nightly;
  std::set<std::size_t> jobs;
  for (const auto& step : find_test_steps(original, setup.command, machine)) {
    const auto job = system.job_of(original, step.line);
    if (!system.wraps_on_windows && may_run_on_windows(original, job)) {
      change.left_to_do.push_back(
          fmt::format("{}:{} may run on Windows. There, install with `irm {}/install.ps1 | iex`, and put `deflake run "
                      "--retries 2 --` in front",
                      path, step.line + 1, setup.server));
      continue;
    }
    // A second command would be taken for a rerun of the first.
    if (!jobs.insert(job).second) {
      change.left_to_do.push_back(fmt::format(
          "{}:{} runs more tests in the same job. Gate them too, with a --job of their own", path, step.line + 1));
      continue;
    }
    system.wrap(lines, step, setup, "run --retries 2");
    if (auto copy = up_to_tests(original, step); !change.has_nightly && can_run_by_itself(copy, job)) {
      change.has_nightly = true;
      system.wrap(copy, step, setup, "rerun-disabled");
      nightly = system.make_nightly(lines, copy, step, setup);
    }
    change.commands.push_back(step.found);
  }
  if (!jobs.empty()) change.files.emplace_back(path, std::move(lines));
  if (!nightly.empty()) change.files.emplace_back(system.nightly_file, Lines{""}).second.insert(0, "", nightly);
}

}  // namespace

PipelineChange change_pipelines(const Setup& setup, const runners::Machine& machine) {
  static const RE2 gated{R"((?m)^[^#]*(?:deflake(?:\.exe)? (?:run|upload|rerun-disabled)\b|uses:.*deflake))"};
  PipelineChange change;
  for (const auto& system : ci_systems()) {
    Lines::Words paths;
    for (const auto glob : split(system.files, " "))
      std::ranges::move(machine.files_like(std::string{glob}), std::back_inserter(paths));
    if (paths.empty()) continue;
    // The first gets the nightly job, so that had better be no workflow for releases.
    std::stable_partition(paths.begin(), paths.end(),
                          [&](const auto& path) { return contains(machine.content_of(path), "pull_request"); });
    change.system = system.name;
    change.has_deflake =
        std::ranges::any_of(paths, [&](const auto& path) { return finds(gated, machine.content_of(path)); });
    if (change.has_deflake) break;
    for (const auto& path : paths) change_file(system, path, setup, machine, change);
    if (change.commands.empty()) continue;
    change.left_to_do.insert(change.left_to_do.begin(), system.left_to_do.begin(), system.left_to_do.end());
    change.left_to_do.push_back(
        change.has_nightly
            ? "Read the nightly job: it repeats the test command and the steps before it, so none of those may publish "
              "anything"
            : fmt::format(
                  "These jobs need others, so none is copied. Each night on {}, run: deflake rerun-disabled{} -- {}",
                  setup.trunk, setup.flags, join(change.commands.front().words, " ")));
    if (change.has_nightly && change.commands.size() > 1)
      change.left_to_do.emplace_back("The nightly job is a copy of one of these jobs. Copy the others likewise");
    break;
  }
  return change;
}

}  // namespace deflake::client
