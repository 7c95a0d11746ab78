#include "detectors/trackers/awaited_jobs.hpp"

#include "model/runs/leg.hpp"
#include "util/regex.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t pushes_to_ask = 10;

// Repeats of a few tests, and a person's own machine, stand for no job.
bool is_report(const Run& run) { return run.by.trusted && !run.isolated && !run.change.is_local(); }

// CI starts other jobs for each.
enum class Occasion { branch, pull, queue, mainline, trunk };

Occasion occasion_of(const Run& run) {
  const auto& change = run.change;
  return change.trunk                   ? Occasion::trunk
         : change.is_mainline()         ? Occasion::mainline
         : queued_change(change.branch) ? Occasion::queue
         : change.pr                    ? Occasion::pull
                                        : Occasion::branch;
}

// A branch's commit may become a pull request's head at any moment, with the status that it has by then.
std::vector<Occasion> occasions_like(Occasion own) {
  using enum Occasion;
  return own == trunk      ? std::vector{trunk}
         : own == mainline ? std::vector{mainline, trunk}
         : own == queue    ? std::vector{queue, pull, trunk}
                           : std::vector{pull, branch, trunk};
}

// Shards may have their number, and how many they are, in their job's name.
std::string name_for_all_shards(const Run& run) {
  static const RE2 number{R"(([ (,_/-])\d+([ ),/]|$))"};
  auto name = run.job;
  while (run.shards > 0 && RE2::Replace(&name, number, R"(\1*\2)")) continue;
  return name;
}

using Job = std::pair<std::string, std::string>;  // Its name and platform.

// Variants are only counted, since a new version of the runtime renames one.
std::map<Job, std::int64_t> variants_by_job(std::span<const Run> runs) {
  std::set<std::tuple<Job, std::string, std::string>> seen;
  std::map<Job, std::int64_t> counts;
  for (const auto& run : runs) {
    const Job job{name_for_all_shards(run), run.platform};
    if (is_report(run) && seen.emplace(job, run.variant, run.folder).second) ++counts[job];
  }
  return counts;
}

std::map<Job, std::int64_t> usual_jobs(const EarlierPushes& earlier) {
  std::map<Job, std::vector<std::int64_t>> counts;
  for (const auto& runs : earlier.runs) {
    for (const auto& [job, variants] : variants_by_job(runs)) counts[job].push_back(variants);
  }
  const auto enough = earlier.are_settled ? (earlier.runs.size() + 1) / 2 : 1;
  std::map<Job, std::int64_t> usual;
  for (auto& [job, of_pushes] : counts) {
    std::ranges::sort(of_pushes, std::greater{});
    if (of_pushes.size() >= enough) usual[job] = of_pushes[enough - 1];
  }
  return usual;
}

}  // namespace

std::vector<std::string> pushes_alike(std::span<const Run> own, std::span<const Run> earlier) {
  auto occasion = Occasion::branch;
  for (const auto& run : own) occasion = std::max(occasion, occasion_of(run));
  std::vector<std::string> pushes;
  for (const auto wanted : occasions_like(occasion)) {
    for (const auto& run : earlier) {
      if (is_report(run) && occasion_of(run) == wanted && pushes.size() < pushes_to_ask &&
          std::ranges::count(own, run.push(), &Run::push) + std::ranges::count(pushes, run.push()) == 0)
        pushes.push_back(run.push());
    }
    if (!pushes.empty()) break;
  }
  return pushes;
}

std::vector<std::string> awaited_jobs(std::span<const Run> own, const EarlierPushes& earlier,
                                      const Settings& settings) {
  const auto is_named = [](std::string_view job, const std::vector<std::string>& globs) {
    return std::ranges::any_of(globs, [&](const std::string& glob) {
      return matches_glob(glob, job) || matches_glob(glob, without_leg(job));
    });
  };
  std::vector<std::string> awaited;
  for (const auto& name : settings.expected_jobs) {
    if (std::ranges::none_of(own, [&](const Run& run) { return is_report(run) && is_named(run.job, {name}); }))
      awaited.push_back(name);
  }
  auto reported = variants_by_job(own);
  const bool has_reports = !reported.empty();
  auto still_expected = settings.expected_jobs;
  std::erase_if(still_expected, [&](const std::string& name) { return std::ranges::count(awaited, name) > 0; });
  for (const auto& [job, variants] : usual_jobs(earlier)) {
    const auto& [name, platform] = job;
    if (reported[job] >= variants || is_named(name, settings.optional_jobs) ||
        (!settings.expected_jobs.empty() && !is_named(name, still_expected)))
      continue;
    awaited.push_back(fmt::format("{}{} on {}", reported[job] > 0 ? "another variant of " : "",
                                  name.empty() ? "the job" : name, platform));
  }
  if (awaited.empty() && !has_reports) awaited.emplace_back("a job of CI that runs the tests");
  return awaited;
}

}  // namespace deflake::detectors
