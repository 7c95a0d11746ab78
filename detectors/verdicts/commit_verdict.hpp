#pragma once

#include "model/projects/settings.hpp"
#include "model/verdicts/commit_verdict.hpp"

namespace deflake::detectors {

// The verdict over a commit's runs, which are not empty and whose failures have been judged anew.
// It is pending while a job lacks a shard, or one of `expected_jobs` has not reported.
CommitVerdict judge_commit(std::vector<RunAnswer> runs, std::span<const std::string> expected_jobs,
                           const Settings& settings);

}  // namespace deflake::detectors
