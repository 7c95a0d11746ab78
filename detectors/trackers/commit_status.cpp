#include "detectors/trackers/commit_status.hpp"

#include "util/regex.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t longest_reason = 140;  // GitHub refuses more.

// The count comes first, since the names may be cut off.
std::string listing(std::string_view one, std::string_view many, const std::vector<std::string>& names) {
  return fmt::format("{}: {}", count_of(std::ssize(names), one, many), join(names, ", "));
}

std::string why_pending(const CommitVerdict& verdict) {
  if (verdict.jobs.empty()) return "Waiting: no run has reported on this commit";
  if (!verdict.trusted) return "Waiting for a trusted run: only untrusted uploads have reported on this commit";
  std::vector<std::string> awaited = verdict.missing_jobs;
  for (const auto& job : verdict.jobs) {
    if (job.status == Status::pending)
      awaited.push_back(fmt::format("{} of {} shards of {} on {}", job.missing_shards, job.shards,
                                    job.job.empty() ? "the job" : job.job, job.platform));
  }
  return "Waiting for " + (awaited.size() == 1 ? awaited.front() : listing("job", "jobs", awaited));
}

std::string why_failed(const CommitVerdict& verdict) {
  std::set<TestId> seen;
  std::vector<std::string> names;
  std::string problem;
  for (const auto& job : verdict.jobs) {
    if (job.status != Status::failed) continue;
    for (const auto& [test, failure, judgement] : job.failures) {
      if (!judgement.excused && seen.insert(test.id).second) names.push_back(test.name);
    }
    for (const auto& finding : job.findings) {
      if (finding.blocks() && seen.insert(finding.test.id).second) names.push_back(finding.test.name);
    }
    if (problem.empty() && !job.problems.empty()) problem = job.problems.front();
  }
  return !names.empty()    ? listing("test blocks", "tests block", names)
         : problem.empty() ? "Some tests failed that no report names"
                           : problem;
}

std::string why_passed(const CommitVerdict& verdict) {
  std::int64_t failures = 0;
  for (const auto& job : verdict.jobs) failures += std::ssize(job.failures);
  return fmt::format("Nothing blocks in {}{}", count_of(std::ssize(verdict.jobs), "job"),
                     failures == 0 ? "" : ", despite " + count_of(failures, "failure"));
}

}  // namespace

CommitStatus status_for(const CommitVerdict& verdict) {
  // Anyone may send an untrusted run, and name any commit.
  const auto state = verdict.jobs.empty() || !verdict.trusted ? Status::pending : verdict.status;
  auto reason = state == Status::pending  ? why_pending(verdict)
                : state == Status::failed ? why_failed(verdict)
                                          : why_passed(verdict);
  // GitHub takes no character of four bytes here.
  static const RE2 refused{R"([\pC\x{10000}-\x{10FFFF}])"};
  RE2::GlobalReplace(&reason, refused, "?");
  return {state, shorten(reason, longest_reason), !verdict.jobs.empty()};
}

bool asks_for_status(const Run& run) {
  const auto& commit = run.push();
  return run.by.trusted && !run.change.is_local() && (commit.size() == 40 || commit.size() == 64) &&
         std::ranges::all_of(commit, is_hex_digit);
}

Posting need_to_post(const PostedStatus& posted, const PostedStatus& wanted, Duration gap) {
  const bool is_to_repeat = posted.repeat_at != TimePoint{} && wanted.time >= posted.repeat_at;
  // Where a status is required, none at all blocks as well.
  if (posted.time == TimePoint{} && wanted.state == Status::pending) return Posting::lesser;
  if (posted.state != wanted.state || is_to_repeat) return Posting::urgent;
  if (posted.text == wanted.text) return Posting::none;
  if (wanted.state != Status::pending) return Posting::lesser;
  return wanted.time < posted.time + gap ? Posting::later : Posting::lesser;
}

PostedStatus after_posting(const PostedStatus& before, PostedStatus posted, Duration patience) {
  if (before.repeat_at > posted.time) posted.repeat_at = before.repeat_at;
  if (!before.state && before.time != TimePoint{}) posted.repeat_at = posted.time + patience;
  return posted;
}

std::optional<Annotation> annotation_for(const Test& test, std::string_view message, std::string_view trace) {
  if (test.file.empty() || test.file.starts_with('/')) return std::nullopt;
  const RE2 mention{R"((?:^|[^\w.-]))" + RE2::QuoteMeta(std::string{base_name(test.file)}) +
                    R"((?::|", line |\(|:line )([1-9]\d{0,6}))"};
  auto line = groups<1>(mention, trace);
  if (!line) line = groups<1>(mention, message);
  const bool is_from_root = is_among(test.folder, {"", "."}) || test.file.starts_with(test.folder + "/");
  return Annotation{is_from_root ? test.file : test.folder + "/" + test.file,
                    line ? parse_integer(line->front()).value() : 1, shorten(test.name, 255),
                    trim(message).empty() ? "It failed" : keep_ends(message, 2000)};
}

}  // namespace deflake::detectors
