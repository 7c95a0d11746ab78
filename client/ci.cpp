#include "client/ci.hpp"

#include <set>

#include <nlohmann/json.hpp>

#include "client/files.hpp"
#include "model/runs/change.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

std::string first_of(std::initializer_list<std::string> values) {
  const auto* const found = std::ranges::find_if(values, [](const std::string& value) { return !value.empty(); });
  return found == values.end() ? "" : *found;
}

std::string captured(const RE2& pattern, std::string_view text) {
  const auto found = groups<1>(pattern, text);
  return found ? std::string{found->front()} : "";
}

std::string plus_one(const std::string& number) {
  const auto value = parse_integer(number);
  return value && *value < INT32_MAX ? std::to_string(*value + 1) : "";
}

std::string shard(const std::string& index, const std::string& total) {
  return index.empty() || parse_integer(total).value_or(0) < 2 ? "" : index + "/" + total;
}

CiJob github(const Variables& get) {
  static const RE2 pull{R"(^refs/pull/(\d+)/)"};
  const auto event = nlohmann::json::parse(read_bytes(get("GITHUB_EVENT_PATH")).value_or(""), nullptr, false);
  const auto at = [&](const char* path) -> std::string {
    const nlohmann::json::json_pointer pointer{path};
    if (!event.is_object() || !event.contains(pointer)) return "";
    const auto& value = event.at(pointer);
    return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
  };
  const auto attempt = get("GITHUB_RUN_ATTEMPT");
  const auto log =
      fmt::format("{}/{}/actions/runs/{}{}", first_of({get("GITHUB_SERVER_URL"), "https://github.com"}),
                  get("GITHUB_REPOSITORY"), get("GITHUB_RUN_ID"), attempt.empty() ? "" : "/attempts/" + attempt);
  return {{{"commit", get("GITHUB_SHA")},
           {"branch", first_of({get("GITHUB_HEAD_REF"), get("GITHUB_REF"), get("GITHUB_REF_NAME")})},
           {"pr", first_of({at("/pull_request/number"), captured(pull, get("GITHUB_REF"))})},
           {"head", at("/pull_request/head/sha")},
           {"base", first_of({at("/pull_request/base/sha"), at("/merge_group/base_sha")})},
           {"job", join_present({get("GITHUB_WORKFLOW"), get("GITHUB_JOB")}, " / ")},
           {"ci_run", get("GITHUB_RUN_ID")},
           {"attempt", attempt},
           {"log_url", get("GITHUB_RUN_ID").empty() ? "" : log}},
          get("GITHUB_REPOSITORY"),
          join_present({at("/pull_request/title"), at("/pull_request/body"), at("/head_commit/message"),
                        at("/merge_group/head_commit/message")},
                       "\n")};
}

CiJob gitlab(const Variables& get) {
  // A parallel job has its shard in its name. A retry has no number, but a later id.
  const auto part = shard(get("CI_NODE_INDEX"), get("CI_NODE_TOTAL"));
  auto job = get("CI_JOB_NAME");
  const bool is_shard = !part.empty() && job.ends_with(" " + part);
  if (is_shard) job.resize(job.size() - part.size() - 1);
  return {{{"commit", get("CI_COMMIT_SHA")},
           {"branch", get("CI_COMMIT_TAG").empty() ? first_of({get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
                                                               get("CI_COMMIT_BRANCH"), get("CI_COMMIT_REF_NAME")})
                                                   : "refs/tags/" + get("CI_COMMIT_TAG")},
           {"pr", first_of({get("CI_MERGE_REQUEST_IID"), get("CI_EXTERNAL_PULL_REQUEST_IID")})},
           {"head", get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")},
           {"base", first_of({get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), get("CI_MERGE_REQUEST_DIFF_BASE_SHA")})},
           {"job", job},
           {"shard", contains(job, ": [") ? "" : part},
           {"ci_run", get("CI_PIPELINE_ID")},
           {"attempt", get("CI_JOB_ID")},
           {"log_url", get("CI_JOB_URL")}},
          first_of({get("CI_PROJECT_PATH"), get("CI_PROJECT_NAME")}),
          join_present({get("CI_MERGE_REQUEST_TITLE"), get("CI_MERGE_REQUEST_DESCRIPTION"), get("CI_COMMIT_MESSAGE")},
                       "\n")};
}

CiJob buildkite(const Variables& get) {
  const auto build = get("BUILDKITE_BUILD_URL");
  return {{{"commit", get("BUILDKITE_COMMIT") == "HEAD" ? "" : get("BUILDKITE_COMMIT")},
           {"branch", get("BUILDKITE_BRANCH")},
           {"pr", get("BUILDKITE_PULL_REQUEST") == "false" ? "" : get("BUILDKITE_PULL_REQUEST")},
           {"job", first_of({get("BUILDKITE_STEP_KEY"), get("BUILDKITE_LABEL")})},
           {"shard", shard(plus_one(get("BUILDKITE_PARALLEL_JOB")), get("BUILDKITE_PARALLEL_JOB_COUNT"))},
           {"ci_run", get("BUILDKITE_BUILD_ID")},
           {"attempt", plus_one(get("BUILDKITE_RETRY_COUNT"))},
           {"log_url", build.empty() ? "" : join_present({build, get("BUILDKITE_JOB_ID")}, "#")}},
          get("BUILDKITE_REPO"),
          get("BUILDKITE_MESSAGE")};
}

CiJob circleci(const Variables& get) {
  static const RE2 pull{R"(/(\d+)$)"};
  return {{{"commit", get("CIRCLE_SHA1")},
           {"branch", get("CIRCLE_TAG").empty() ? get("CIRCLE_BRANCH") : "refs/tags/" + get("CIRCLE_TAG")},
           {"pr", first_of({get("CIRCLE_PR_NUMBER"), captured(pull, get("CIRCLE_PULL_REQUEST"))})},
           {"job", get("CIRCLE_JOB")},
           {"shard", shard(plus_one(get("CIRCLE_NODE_INDEX")), get("CIRCLE_NODE_TOTAL"))},
           {"ci_run", first_of({get("CIRCLE_WORKFLOW_ID"), get("CIRCLE_BUILD_NUM")})},
           {"log_url", get("CIRCLE_BUILD_URL")}},
          get("CIRCLE_PROJECT_REPONAME")};
}

CiJob jenkins(const Variables& get) {
  static const RE2 remote{R"(^(?:refs/remotes/)?origin/(.*))"};
  // A multibranch job has its branch as the last part of its name.
  auto job = get("JOB_NAME");
  if (!get("BRANCH_NAME").empty()) job = job.substr(0, job.rfind('/'));
  return {{{"commit", get("GIT_COMMIT")},
           {"branch", first_of({get("CHANGE_BRANCH"), get("BRANCH_NAME"), captured(remote, get("GIT_BRANCH")),
                                get("GIT_BRANCH")})},
           {"pr", get("CHANGE_ID")},
           {"job", job},
           {"ci_run", first_of({get("BUILD_TAG"), get("BUILD_ID")})},
           {"log_url", get("BUILD_URL")}},
          get("GIT_URL"),
          get("CHANGE_TITLE")};
}

CiJob azure(const Variables& get) {
  const auto site = get("SYSTEM_COLLECTIONURI");
  const auto log = fmt::format("{}{}/_build/results?buildId={}", site,
                               replace_all(get("SYSTEM_TEAMPROJECT"), " ", "%20"), get("BUILD_BUILDID"));
  const bool sliced = get("SYSTEM_PARALLELEXECUTIONTYPE") == "MultiMachine";
  return {
      {{"commit", get("BUILD_SOURCEVERSION")},
       {"branch", first_of({get("SYSTEM_PULLREQUEST_SOURCEBRANCH"), get("BUILD_SOURCEBRANCH")})},
       {"pr", first_of({get("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"), get("SYSTEM_PULLREQUEST_PULLREQUESTID")})},
       {"head", get("SYSTEM_PULLREQUEST_SOURCECOMMITID")},
       {"job", first_of({get(sliced ? "SYSTEM_PHASEDISPLAYNAME" : "SYSTEM_JOBDISPLAYNAME"), get("SYSTEM_JOBNAME")})},
       {"shard", sliced ? shard(get("SYSTEM_JOBPOSITIONINPHASE"), get("SYSTEM_TOTALJOBSINPHASE")) : ""},
       {"ci_run", get("BUILD_BUILDID")},
       {"attempt", get("SYSTEM_JOBATTEMPT")},
       {"log_url", site.empty() ? "" : log}},
      get("BUILD_REPOSITORY_NAME"),
      get("BUILD_SOURCEVERSIONMESSAGE")};
}

void read_merge_queue(Parameters& run) {
  const auto queued = queued_change(run["branch"]);
  if (!queued) return;
  run["pr"] = std::to_string(queued->pr);
  if (run["base"].empty()) run["base"] = queued->base;
}

}  // namespace

std::optional<CiJob> detect_ci(const Variables& variables) {
  constexpr auto systems =
      std::to_array<std::pair<const char*, CiJob (*)(const Variables&)>>({{"GITHUB_ACTIONS", github},
                                                                          {"GITLAB_CI", gitlab},
                                                                          {"BUILDKITE", buildkite},
                                                                          {"CIRCLECI", circleci},
                                                                          {"TF_BUILD", azure},
                                                                          {"JENKINS_URL", jenkins},
                                                                          {"JENKINS_HOME", jenkins}});
  for (const auto& [sign, read] : systems) {
    if (variables(sign).empty() || variables(sign) == "false") continue;
    auto job = read(variables);
    read_merge_queue(job.run);
    if (!parse_integer(job.run["pr"])) job.run.erase("pr");
    // What we found by ourselves must never be what makes an upload fail.
    for (auto& [name, value] : job.run) {
      std::ranges::replace_if(value, is_control, ' ');
      value = shorten(value, name == "log_url" ? 2000 : 500);
    }
    std::erase_if(job.run, [](const auto& parameter) { return parameter.second.empty(); });
    return job;
  }
  return std::nullopt;
}

std::string fixes_in(std::string_view text) {
  static const RE2 claim{
      R"((?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?\s+(?:#|https?://\S+/issues/)([1-9]\d{0,8})\b)"};
  std::set<std::string> numbers;
  re2::StringPiece rest{text.data(), text.size()};
  for (std::string number; numbers.size() < 100 && RE2::FindAndConsume(&rest, claim, &number);) numbers.insert(number);
  return join(numbers, ",");
}

std::string merged_pr_in(std::string_view message) {
  static const RE2 merged{
      R"(\AMerge pull request #([1-9]\d{0,8})|\A.*\(#([1-9]\d{0,8})\)(?:\n|\z)|See merge request \S*!([1-9]\d{0,8}))"};
  const auto found = groups<3>(merged, message);
  return found ? join(*found, "") : "";
}

}  // namespace deflake::client
