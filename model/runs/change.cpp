#include "model/runs/change.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake {

bool same_change(const Change& a, const Change& b) {
  if (a.trunk || b.trunk) return a.trunk == b.trunk;
  return a.pr && b.pr ? a.pr == b.pr : a.branch == b.branch;
}

std::optional<QueuedChange> queued_change(std::string_view branch) {
  static const RE2 queue{
      R"(^(?:refs/heads/)?(?:gh-readonly-queue/.+|trunk-merge)/pr-(\d{1,18})(?:-([[:xdigit:]]{40}))?)"};
  const auto found = groups<2>(queue, branch);
  if (!found) return std::nullopt;
  return QueuedChange{parse_integer(found->at(0)).value(), std::string{found->at(1)}};
}

}  // namespace deflake
