#include "reports/console.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

// A file's name, perhaps its shard, and its numbers. A list's bullet or a code span's mark may stand around them.
const RE2& totals_line() {
  static const RE2 line{
      R"((?m)^[ \t*`+-]*([\w./\\:-]+)(?: \d+/\d+)? \(((?:\d+ (?:total tests|failed|passed|errors?|skipped)))"
      R"((?:, (?:\d+ [a-z ]+|[a-z ]+=\d+))*)\)[ \t`,]*$)"};
  return line;
}

Counts counts_of(const Summary& summary) {
  Counts counts{.passed = summary.sum({"passed", "xpassed"}),
                .failed = summary.sum({"failed", "failures", "error", "errors", "unexpected successes"}),
                .skipped = summary.sum({"skipped", "xfailed", "expected failures"})};
  // unittest counts each failed subtest, so its failures can outnumber its tests.
  if (summary.has("total tests"))
    counts.passed = std::max<std::int64_t>(0, summary.sum({"total tests"}) - counts.total());
  return counts;
}

bool is_totals(std::string_view log) { return finds(totals_line(), log); }

void read_totals(std::string_view log, Builder& out) {
  auto& totals = out.report().totals;
  for (std::size_t number = 1; !log.empty() && !out.refused(); ++number) {
    static const RE2 cut_off{R"(^[ \t*`+-]*[\w./\\:-]+(?: \d+/\d+)? \(\d[^)]*$)"};
    const auto line = take_line(log);
    if (finds(cut_off, line) && trim(log).empty()) {
      return out.refuse(Errc::malformed, fmt::format("line {}: the totals are cut off", number));
    }
    const auto found = groups<2>(totals_line(), line);
    if (!found) continue;
    if (totals.size() >= out.options().limits.files) {
      return out.refuse(Errc::too_large, fmt::format("it has totals for more than {} files", totals.size()));
    }
    const Summary summary{found->at(1)};
    const auto counts = counts_of(summary);
    totals.push_back({shorten(found->at(0), 500), counts, summary.sum({"error", "errors"})});
    out.count(Outcome::passed, counts.passed);
    out.count(Outcome::skipped, counts.skipped);
    out.unnamed_failures(counts.failed);
  }
}

}  // namespace

extern const Format totals_format{
    .name = "totals",
    .dialect = {"totals", Repeats::attempts, ""},
    .log = {is_totals, read_totals, {R"((?m)^\S+ \(\d+ (?:failed|total tests, .*(?:failures|errors)=[1-9]).*\)$)"}}};

}  // namespace deflake::reports
