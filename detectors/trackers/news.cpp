#include "detectors/trackers/news.hpp"

#include "util/names.hpp"

namespace deflake::detectors {

bool is_for_tracker(const Decision& decision) {
  return decision.quarantine && decision.action != Action::held && decision.action != Action::reject;
}

bool is_news_for_issue(const Decision& decision, const std::string& mark, std::int64_t issue,
                       std::set<std::string>& said) {
  const auto entry = fmt::format("{} ", decision.quarantine.value_or(QuarantineId{}));
  if (decision.action == Action::reopen)
    std::erase_if(said, [&](const std::string& key) { return key.starts_with(entry); });
  if (decision.action == Action::broken || decision.action == Action::ignored) {
    const auto first_bad = evidence_in<std::string>(decision, "first_bad").value_or("");
    if (!said.insert(fmt::format("{}{} {}", entry, name_of(decision.action), first_bad)).second) return false;
  }
  return !said.contains(mark) && evidence_in<std::int64_t>(decision, "issue") != issue;
}

bool has_news(const CommitVerdict& verdict) {
  return std::ranges::any_of(verdict.jobs,
                             [](const JobVerdict& job) { return !job.failures.empty() || !job.problems.empty(); });
}

bool speaks_for_pull(const CommitVerdict& verdict, const std::optional<std::string>& head) {
  return head && (verdict.trusted || equals_ignoring_case(*head, verdict.head));
}

bool is_burst_over(TimePoint first_event, TimePoint last_event, Duration batch, TimePoint now) {
  return now - last_event >= batch || now - first_event >= 6 * batch;
}

bool is_silence_news(TimePoint last_run, std::optional<TimePoint> last_told) {
  return !last_told || last_run > *last_told;
}

}  // namespace deflake::detectors
