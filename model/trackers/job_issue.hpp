#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace deflake {

enum class JobState { unstable, disabled };
constexpr auto names_of(JobState /*unused*/) { return std::to_array<std::string_view>({"unstable", "disabled"}); }

// An open issue about a whole job.
struct JobIssue {
  std::int64_t number = 0;
  JobState state = JobState::unstable;
  std::string job;  // "workflow / platform / job (config)", of which the end may be left out.
  std::string author;
  std::string url;

  // Always three.
  std::array<std::string, 3> parts() const;
  bool covers(std::string_view job_name) const;
};

}  // namespace deflake
