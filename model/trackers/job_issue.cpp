#include "model/trackers/job_issue.hpp"

#include "model/runs/leg.hpp"
#include "util/text.hpp"

namespace deflake {
namespace {

std::array<std::string, 3> parts_of(std::string_view job) {
  std::array<std::string, 3> parts;
  for (auto& part : parts) {
    const auto end = &part == &parts.back() ? job.npos : job.find('/');
    part = trim(job.substr(0, end));
    job = end == job.npos ? "" : job.substr(end + 1);
  }
  return parts;
}

std::string_view without_stage(std::string_view platform) {
  for (const std::string_view stage : {"-build", "-test"}) {
    if (platform.ends_with(stage)) return platform.substr(0, platform.size() - stage.size());
  }
  return platform;
}

// A job's name goes on after its config: "test (default, 1, 5, runner)".
bool names_config(const std::string& named, std::string_view job) {
  return named.ends_with(')') && job.starts_with(named.substr(0, named.size() - 1) + ",");
}

}  // namespace

std::array<std::string, 3> JobIssue::parts() const { return parts_of(job); }

bool JobIssue::covers(std::string_view job_name) const {
  const auto [workflow, platform, rest] = parts();
  const auto its = parts_of(contains(job, " [") ? job_name : without_leg(job_name));
  if (workflow.empty() || workflow != its[0]) return false;
  if (rest.empty() && names_config(platform, its[1])) return true;  // The job's name has no platform.
  if (without_stage(platform) != without_stage(its[1])) return false;
  return rest == its[2] || is_among(rest, {"", "build", "test", "build-and-test"}) || names_config(rest, its[2]);
}

}  // namespace deflake
