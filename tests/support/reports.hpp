#pragma once

#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "model/ids.hpp"
#include "reports/read.hpp"
#include "tests/support/catch.hpp"

namespace deflake::testing {

using Lines = std::vector<std::string>;

inline Report read(std::string text, const reports::ReadOptions& options = {}) {
  auto report = reports::read_upload(std::move(text), options);
  if (!report) FAIL(report.error().detail);
  return std::move(*report);
}

// A file of tests/samples.
inline std::string sample(const std::string& name) {
  std::ifstream file{DEFLAKE_SAMPLES "/" + name, std::ios::binary};
  REQUIRE(file.is_open());
  return {std::istreambuf_iterator<char>{file}, {}};
}

// Whether one of the notes holds these words.
inline bool says(const Lines& notes, std::string_view words) {
  return std::ranges::any_of(notes, [&](const std::string& note) { return note.find(words) != note.npos; });
}

// Why the text is refused.
inline std::string refusal(std::string text, const reports::ReadOptions& options = {}) {
  const auto report = reports::read_upload(std::move(text), options);
  return report ? "(accepted)" : report.error().detail;
}

// A line per execution: "F suite/name", then "@variant" and "(replayed)" where they apply.
inline Lines outline(const Report& report) {
  Lines lines;
  for (const auto& e : report.executions) {
    lines.push_back(fmt::format("{} {}/{}{}{}{}", "PFS"[static_cast<int>(e.outcome)], e.suite, e.name,
                                e.variant.empty() ? "" : " @", e.variant, e.replayed ? " (replayed)" : ""));
  }
  return lines;
}

// "passed/failed/skipped"
inline std::string counts(const Report& report) {
  return fmt::format("{}/{}/{}", report.counts.passed, report.counts.failed, report.counts.skipped);
}

}  // namespace deflake::testing
