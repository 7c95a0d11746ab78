#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/test.hpp"

namespace deflake {

// PyTorch's way of naming, matching and listing tests. docs/pytorch.md has the rules.

constexpr std::string_view main_module = "__main__.";

constexpr auto pytorch_platforms = std::to_array<std::string_view>(
    {"asan", "dynamo", "inductor", "linux", "mac", "macos", "rocm", "slow", "win", "windows", "xpu"});
bool is_pytorch_platform(std::string_view platform);
// Its two spellings of one platform: "mac" for "macos", and so on. Any other gives itself.
std::string_view synonym_of(std::string_view platform);

// What follows the last dot.
std::string_view class_of(std::string_view suite);
// Without a dtype at its end, and a device before that.
std::string_view generic_name(std::string_view name);
// Whether an entry for `listed` covers this test.
bool matches_as_pytorch(const Test& listed, std::string_view suite, std::string_view name);

// An entry of its list, whose key is "name (suite)".
struct PytorchEntry {
  Test test;
  std::optional<std::int64_t> issue;
  std::string url;
  std::set<std::string> platforms;  // Empty means all.
};

struct ImportResult {
  std::int64_t changed = 0;
  std::int64_t unchanged = 0;
  std::int64_t version = 0;
  std::vector<std::string> warnings;
};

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
