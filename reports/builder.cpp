#include "reports/builder.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "reports/console.hpp"

namespace deflake::reports {
namespace {

constexpr std::size_t max_notes = 50;
constexpr std::string_view nul{"\0", 1};

}  // namespace

void add_note(std::vector<std::string>& notes, std::string note) {
  if (notes.size() > max_notes || std::ranges::count(notes, note) > 0) return;
  notes.push_back(notes.size() < max_notes ? std::move(note) : "There are more, which are not shown");
}

std::string_view Builder::keep_name(std::string_view text, std::string_view previous) {
  if (text == previous) return previous;
  if (text.size() > options_.limits.name_bytes) {
    refuse(Errc::invalid,
           fmt::format("the name {} is longer than the limit of {} bytes", quote(text), options_.limits.name_bytes));
    return {};
  }
  if (contains(text, nul)) return report_.text.keep(replace_all(text, nul, replacement_character));
  return report_.text.keep(text);
}

std::string_view Builder::keep_message(std::string_view text) {
  if (text.empty()) return {};
  const auto kept = without_escapes(keep_ends(trim(text), options_.limits.message_bytes));
  return report_.text.keep(replace_all(kept, nul, replacement_character));
}

void Builder::add(Execution execution) {
  count(execution.outcome);
  if (refused()) return;
  static constexpr Execution none;
  const auto& previous = report_.executions.empty() ? none : report_.executions.back();
  execution.suite = keep_name(execution.suite, previous.suite);
  execution.name = keep_name(execution.name, previous.name);
  execution.variant = keep_name(execution.variant, previous.variant);
  execution.file = keep_name(execution.file, previous.file);
  execution.selector = keep_name(execution.selector, previous.selector);
  const bool failed = execution.outcome == Outcome::failed;
  execution.message = failed ? keep_message(execution.message) : std::string_view{};
  execution.trace = failed ? keep_message(execution.trace) : std::string_view{};
  report_.executions.push_back(execution);
}

void Builder::count(Outcome outcome, std::int64_t times) {
  auto& counts = report_.counts;
  const auto limit = static_cast<std::int64_t>(options_.limits.results);
  if (times > limit - counts.passed - counts.failed - counts.skipped) {
    return refuse(Errc::too_large,
                  fmt::format("it has more than the limit of {} results. Split it into several runs", limit));
  }
  (outcome == Outcome::passed ? counts.passed : outcome == Outcome::failed ? counts.failed : counts.skipped) += times;
}

void Builder::problem(std::string_view what, std::string_view detail) {
  auto note = shorten(what, 500);
  if (!trim(detail).empty()) note += ": " + without_escapes(keep_ends(trim(detail), 1000));
  add_note(report_.problems, replace_all(note, nul, replacement_character));
}

void Builder::warn(std::string warning) { add_note(report_.warnings, std::move(warning)); }

void Builder::refuse(Error error) {
  if (!error_) error_ = std::move(error);
}

Result<Report> Builder::finish() {
  if (error_) return fail(*error_);
  return std::move(report_);
}

}  // namespace deflake::reports
