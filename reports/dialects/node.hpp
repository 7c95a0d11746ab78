#pragma once

#include "model/runs/report.hpp"
#include "util/regex.hpp"

// What node:test's JUnit XML and TAP have in common.
namespace deflake::reports {

// A file that crashed, exited or held no test is reported as a test under its own name.
inline bool is_node_file(const Execution& entry) {
  static const RE2 script{R"(^(?:\S+|(?:/|\w:\\).*)\.[cm]?[jt]sx?$)"};
  return entry.suite.empty() && finds(script, entry.name);
}

inline std::string warning_of_node_file(std::string_view name) {
  return fmt::format("The file {} reported no test of its own. Did it call process.exit()?", quote(name));
}

inline bool is_node_hook_failure(std::string_view type) { return is_among(type, {"hookFailed", "cancelledByParent"}); }

}  // namespace deflake::reports
