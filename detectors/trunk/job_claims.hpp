#pragma once

#include <map>

#include "model/runs/run.hpp"

namespace deflake::detectors {

// What the OIDC token of a CI job proves. docs/access.md has the rules.

enum class CiSystem { github, gitlab };
constexpr auto names_of(CiSystem /*unused*/) { return std::to_array<std::string_view>({"github", "gitlab"}); }

// Those of a token whose signature holds, each as text.
using Claims = std::map<std::string, std::string>;

// Nullopt unless the job is one of the repository with this id. The identity has no project yet.
std::optional<Identity> identity_of_job(CiSystem system, const std::string& repository_id, Claims claims);

// Puts the job's word over the upload's. Returns a warning where that takes the run's trust, or changes what it said.
std::optional<std::string> hold_to_claims(Run& run, const JobClaims& job);

}  // namespace deflake::detectors
