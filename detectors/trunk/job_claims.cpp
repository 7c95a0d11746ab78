#include "detectors/trunk/job_claims.hpp"

#include <fmt/core.h>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

std::string branch_in(std::string_view ref) {
  consume(ref, "refs/heads/");
  return std::string{ref};
}

Identity holder(const std::string& repository, bool trusted, JobClaims job) {
  return {.name = shorten("job of " + repository, 200),
          .role = trusted ? Role::upload : Role::upload_untrusted,
          .job = trusted ? std::optional{std::move(job)} : std::nullopt};
}

// A fork's own runs get no token. Events such as pull_request_target and workflow_run get one that names the default
// branch, though they may test anyone's code.
Identity of_github(Claims& claims) {
  static const RE2 pull{R"(^refs/pull/(\d{1,18})/(?:merge|head)$)"};
  const auto& event = claims["event_name"];
  if (const auto number = groups<1>(pull, claims["ref"])) {
    return holder(
        claims["repository"], is_among(event, {"pull_request", "pull_request_review"}),
        {"", branch_in(claims["head_ref"]), branch_in(claims["base_ref"]), parse_integer(number->front()), true});
  }
  const bool tests_its_ref = is_among(event, {"push", "schedule", "workflow_dispatch", "merge_group", "release"});
  JobClaims job{claims["sha"], branch_in(claims["ref"])};
  if (const auto queued = queued_change(job.branch)) job.pr = queued->pr;
  return holder(claims["repository"], tests_its_ref && !job.commit.empty() && !job.branch.empty(), job);
}

// No claim has a merge request's number.
Identity of_gitlab(Claims& claims, bool is_own_code) {
  const auto& ref = claims["ref"];
  const auto& source = claims["pipeline_source"];
  // A child pipeline does not tell what its parent is for. Before 18.2, that could be a fork's branch of any name.
  const bool is_doubtful = source == "parent_pipeline" && claims["ref_protected"] != "true";
  const bool is_pull = is_among(source, {"merge_request_event", "external_pull_request_event"}) ||
                       (is_doubtful && claims["job_project_id"].empty());
  const JobClaims job{.commit = is_pull || is_doubtful ? "" : claims["sha"],
                      .branch = claims["ref_type"] == "tag" ? "refs/tags/" + ref : ref,
                      .is_pull = is_pull};
  return holder(claims["project_path"], is_own_code && !ref.empty() && !claims["sha"].empty(), job);
}

}  // namespace

std::optional<Identity> identity_of_job(CiSystem system, const std::string& repository_id, Claims claims) {
  if (system == CiSystem::github)
    return claims["repository_id"] == repository_id ? std::optional{of_github(claims)} : std::nullopt;
  // A fork's merge request that runs in the project has the fork's project_id.
  const bool is_own_code = claims["project_id"] == repository_id;
  const auto& runs_in = claims["job_project_id"];
  if (!is_own_code && runs_in != repository_id) return std::nullopt;
  return of_gitlab(claims, is_own_code && is_among(runs_in, {"", repository_id}));
}

std::optional<std::string> hold_to_claims(Run& run, const JobClaims& job) {
  auto& change = run.change;
  if (!run.commit.starts_with(job.commit)) {
    run.by.trusted = false;
    return fmt::format("The job's token is for the commit {}, so this run of another is untrusted", job.commit);
  }
  if (job.is_pull && !job.pr && !change.pr) {
    run.by.trusted = false;
    return "The job's token is for a merge request, so this run is untrusted without pr=N";
  }
  const bool differs =
      (!change.branch.empty() && change.branch != job.branch) || (job.pr && change.pr && change.pr != job.pr);
  if (!job.commit.empty()) run.head.clear();  // It would speak for another commit.
  change.branch = job.branch;
  if (job.pr) change.pr = job.pr;
  if (!job.target.empty()) change.target = job.target;
  if (!differs) return std::nullopt;
  return fmt::format("This run counts for {}, as the job's token says",
                     job.pr ? fmt::format("pull request {}", *job.pr) : "the branch " + quote(job.branch));
}

}  // namespace deflake::detectors
