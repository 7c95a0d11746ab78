#pragma once

#include <cstdint>

namespace deflake {

using ProjectId = std::int64_t;

// Counters within a project, from 1, in order of arrival.
using TestId = std::int64_t;
using TestSetId = std::int64_t;
using CommitId = std::int64_t;
using RunId = std::int64_t;
using QuarantineId = std::int64_t;
using DecisionId = std::int64_t;
using IncidentId = std::int64_t;

// The hash of a signature's text.
using SignatureId = std::int64_t;

}  // namespace deflake
