#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "reports/builder.hpp"
#include "reports/xml.hpp"

namespace deflake::reports {

// A <testcase>, as it reads before its dialect's review.
struct JunitCase {
  enum class Role : std::uint8_t {
    test,
    count_only,  // It is in the counts, but is evidence about no test.
    problem,     // Likewise, and it failed the run.
    absent,
  };

  XmlNode node;
  XmlNode failure;        // The first <failure> or <error>.
  std::string_view path;  // The names of the suites around it.
  // The last attempt. Its suite is the classname, and its source tells suite elements apart.
  Execution last;
  std::int32_t hidden_failures = 0;  // Earlier attempts that have no element.
  std::int32_t further_passes = 0;   // Likewise, after the last.
  Role role = Role::test;
  bool has_children = false;
  bool has_retries = false;
  bool retried_away = false;  // It failed, but the runner did not hold that against the run.

  bool failed() const { return last.outcome == Outcome::failed; }
  XmlNode suite() const { return node.parent(); }
  std::string_view property(const char* name) const;
};

struct JunitFile {
  Builder& out;
  XmlNode root;
  std::vector<JunitCase> cases;
  TextPool text;           // For whatever a review spells anew.
  bool cacheable = false;  // A build cache may hand this very file out again.
};

constexpr std::string_view path_separator = " > ";

// `digest` is that of the file's bytes.
void read_junit(const XmlDocument& document, const Digest& digest, Builder& out);

}  // namespace deflake::reports
