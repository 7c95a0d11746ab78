#include "reports/dialects/dialect.hpp"
#include "reports/namesakes.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

using Cases = std::vector<JunitCase*>;

std::string_view skip_message(const JunitCase& entry) {
  return entry.last.outcome == Outcome::skipped ? entry.skip_message() : "";
}

bool is_suppressed_failure(const JunitCase* entry) {
  return skip_message(*entry) == "expected failure: (None, None, None)";
}

// The message is JSON, or in early versions nearly so.
std::optional<Counts> counts_in(std::string_view message) {
  static const RE2 red{R"(["']num_red["']: *(\d{1,6})\b)"};
  static const RE2 green{R"(["']num_green["']: *(\d{1,6})\b)"};
  const auto failed = message.starts_with('{') ? groups<1>(red, message) : std::nullopt;
  const auto passed = failed ? groups<1>(green, message) : std::nullopt;
  if (!passed) return std::nullopt;
  const Counts counts{parse_integer(passed->front()).value(), parse_integer(failed->front()).value()};
  return counts.total() > 0 ? std::optional{counts} : std::nullopt;
}

// The elements of one test come grouped by outcome, and some stand for the same attempt. One of them takes all.
void fix_up_attempts(const Cases& group, Builder& out) {
  static const RE2 alone{R"(rerun_disabled_test["']: *[Tt]rue)"};
  const auto is_real_failure = [](const JunitCase* entry) {
    return entry->failure && attribute(entry->failure, "type") != "UnexpectedSuccess";
  };
  const auto failure = std::ranges::find_if(group, is_real_failure);
  Counts counts;
  bool isolated = false;
  for (const auto* entry : group) {
    counts += counts_in(skip_message(*entry)).value_or(Counts{});
    isolated |= finds(alone, skip_message(*entry));
  }
  if (counts.total() == 0) {
    if (failure == group.end()) return;
    for (auto* entry : group) {
      if (!is_suppressed_failure(entry)) continue;
      entry->role = CaseRole::absent;
      ++(*failure)->hidden_failures;
    }
    return;
  }

  counts.failed = std::max<std::int64_t>(counts.failed, std::ranges::count_if(group, is_real_failure));
  auto* const kept = failure == group.end() ? group.front() : *failure;
  for (auto* entry : group) {
    if (entry != kept) entry->role = CaseRole::absent;
  }
  out.report().explains_exit_code |= failure != group.end();
  kept->forgiven = failure == group.end();
  kept->last.outcome = counts.passed > 0 ? Outcome::passed : Outcome::failed;
  kept->last.isolated = isolated;
  kept->hidden_failures =
      static_cast<std::int32_t>(std::min<std::int64_t>(counts.failed - (counts.passed > 0 ? 0 : 1), INT32_MAX));
  kept->further_passes = static_cast<std::int32_t>(std::clamp<std::int64_t>(counts.passed - 1, 0, INT32_MAX));
}

}  // namespace

void fix_up_pytorch_retries(JunitFile& file) {
  std::map<TestKey, Cases> groups;
  for (const auto& entry : file.cases) {
    if (is_suppressed_failure(&entry) || counts_in(skip_message(entry))) groups[key_of(entry.last)];
  }
  if (groups.empty()) return;
  for (auto& entry : file.cases) {
    const auto group = entry.role == CaseRole::test ? groups.find(key_of(entry.last)) : groups.end();
    if (group != groups.end()) group->second.push_back(&entry);
  }
  for (const auto& [key, group] : groups) fix_up_attempts(group, file.out);
}

}  // namespace deflake::reports
