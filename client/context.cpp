#include "client/context.hpp"

#include <sys/utsname.h>

#include "client/ci.hpp"
#include "client/process.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::client {
namespace {

std::string git(Words words) {
  words.insert(words.begin(), {"git", "--no-optional-locks"});
  return output_of(words).value_or("");
}

std::string operating_system() {
  utsname system{};
  uname(&system);
  const auto name = to_lower(system.sysname);
  return name == "darwin" ? "macos" : name.find("_nt") != name.npos ? "windows" : name;
}

// Whether the code that is tested differs from its commit. Untracked files are left out, as most are a run's output.
void mark_if_dirty(Parameters& run) {
  const auto diff = git({"diff", "--no-ext-diff", "--no-color", "--binary", "HEAD", "--"});
  if (diff.empty()) return;
  run.try_emplace("head", run["commit"]);
  run["commit"] += fmt::format("-dirty-{:012x}", digest_of(diff).low >> 16U);
}

void add_from_git(Parameters& run, const CiJob& ci, bool in_ci, bool commit_given) {
  const auto checked_out = git({"rev-parse", "HEAD"});
  // A job may check out the pull request's own commit in place of the merge that its system names.
  const bool tests_head = !checked_out.empty() && run.contains("head") && run["head"] == checked_out;
  if (!commit_given && (tests_head || !run.contains("commit"))) run["commit"] = checked_out;
  const bool is_here = !checked_out.empty() && run["commit"] == checked_out;
  if (!run.contains("branch")) {
    const auto branch = checked_out.empty() ? "" : git({"symbolic-ref", "--quiet", "--short", "HEAD"});
    run["branch"] = in_ci && !branch.empty() ? branch : join_present({"local", branch}, "/");
  }
  const auto message = is_here ? git({"log", "-1", "--format=%B"}) : "";
  run.try_emplace("fixes", fixes_in(ci.description + "\n" + message));
  if (!run.contains("pr")) {
    run.try_emplace("merged_pr", merged_pr_in(message.empty() ? ci.description : message));
    if (is_here) run.try_emplace("head", git({"rev-parse", "--quiet", "--verify", "HEAD^2"}));
  }
  if (is_here && !run.contains("base")) {
    const auto base = git({"merge-base", "HEAD", "origin/HEAD"});
    if (base != checked_out) run["base"] = base;
  }
  if (run.contains("head") && run["head"].empty()) run.erase("head");
  if (is_here && !commit_given) mark_if_dirty(run);
}

}  // namespace

Result<Parameters> describe_run(Parameters run, const std::function<std::string()>& runtime) {
  const auto ci = detect_ci(variable);
  // An unset variable expands to nothing, and a run without a branch would count as trunk.
  for (const auto* needed : {"commit", "branch", "platform"}) {
    if (trim(run[needed]).empty()) run.erase(needed);
  }
  const bool commit_given = run.contains("commit");
  if (ci) run.insert(ci->run.begin(), ci->run.end());
  add_from_git(run, ci.value_or(CiJob{}), ci.has_value(), commit_given);
  run.try_emplace("platform", operating_system());
  if (!run.contains("variant")) run["variant"] = runtime();
  run.try_emplace("time", format_time(wall_clock()));
  std::erase_if(run, [](const auto& parameter) { return trim(parameter.second).empty(); });
  if (!run.contains("commit")) {
    return fail(Errc::malformed,
                "this is no git checkout and no CI job that we know, so name the tested code with --commit");
  }
  if (const auto parsed = parse_run(run, wall_clock()); !parsed) return fail(parsed.error());
  return run;
}

std::string project_name(const Options& options) {
  if (!options.project.empty()) return options.project;
  auto source = detect_ci(variable).value_or(CiJob{}).repository;
  if (source.empty()) source = git({"config", "remote.origin.url"});
  if (source.empty()) source = git({"rev-parse", "--show-toplevel"});
  while (source.ends_with('/')) source.pop_back();
  if (source.ends_with(".git")) source.resize(source.size() - 4);
  auto name = source.substr(source.find_last_of("/:") + 1).substr(0, 100);
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c) && c != '_' && c != '.'; }, '-');
  name.erase(0, name.find_first_not_of('.'));
  return name.empty() ? "default" : name;
}

fs::path cache_folder(const Options& options) {
  if (!options.cache_dir.empty()) return options.cache_dir;
  if (const auto usual = variable("XDG_CACHE_HOME"); !usual.empty()) return fs::path{usual} / "deflake";
  if (const auto home = variable("HOME"); !home.empty()) return fs::path{home} / ".cache" / "deflake";
  return ".deflake-cache";
}

}  // namespace deflake::client
