#include "model/pytorch.hpp"

#include <utility>

#include "model/text.hpp"

namespace deflake {
namespace {

// Removes the last "_word" if it is one of these.
bool drop_suffix(std::string_view& name, std::initializer_list<std::string_view> words) {
  const auto last = name.rfind('_');
  if (last == name.npos || !is_among(name.substr(last + 1), words)) return false;
  name = name.substr(0, last);
  return true;
}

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

}  // namespace

bool is_pytorch_platform(std::string_view platform) { return std::ranges::count(pytorch_platforms, platform) > 0; }

std::string_view synonym_of(std::string_view platform) {
  for (const auto& [brief, whole] : {std::pair{"mac", "macos"}, std::pair{"win", "windows"}}) {
    if (platform == brief) return whole;
    if (platform == whole) return brief;
  }
  return platform;
}

std::string_view class_of(std::string_view suite) { return suite.substr(suite.rfind('.') + 1); }

std::string_view generic_name(std::string_view name) {
  if (drop_suffix(name, {"bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "bfloat16",
                         "float16", "float32", "float64", "complex32", "complex64", "complex128"})) {
    drop_suffix(name, {"cpu", "cuda", "xpu", "mps", "xla", "hpu", "meta", "lazy"});
  }
  return name;
}

bool matches_as_pytorch(const Test& listed, std::string_view suite, std::string_view name) {
  return name.starts_with(listed.name) && (name == listed.name || generic_name(name) == listed.name) &&
         class_of(suite).starts_with(class_of(listed.suite));
}

std::array<std::string, 3> JobIssue::parts() const { return parts_of(job); }

bool JobIssue::covers(std::string_view job_name) const {
  const auto [workflow, platform, rest] = parts();
  const auto its = parts_of(job_name);
  if (workflow.empty() || workflow != its[0] || without_stage(platform) != without_stage(its[1])) return false;
  if (rest == its[2] || is_among(rest, {"", "build", "test", "build-and-test"})) return true;
  // A job's name goes on after its config: "test (default, 1, 5, runner)".
  return rest.ends_with(')') && its[2].starts_with(rest.substr(0, rest.size() - 1) + ",");
}

}  // namespace deflake
