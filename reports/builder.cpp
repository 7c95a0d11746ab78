#include "reports/builder.hpp"

#include "model/runs/redaction.hpp"
#include "model/runs/steady_name.hpp"
#include "reports/console.hpp"
#include "reports/encoding.hpp"
#include "reports/namesakes.hpp"

namespace deflake::reports {

constexpr std::size_t max_notes = 50;

namespace {

std::string fit_to_show(std::string_view text, std::size_t limit) {
  auto plain = without_escapes(trim(text));
  if (plain.size() > limit) redact_known_shapes(plain);  // The cut could leave half of one, which has no known shape.
  return without_nul(plain.size() > limit ? keep_ends(plain, limit) : std::move(plain));
}

}  // namespace

void add_note(std::vector<std::string>& notes, std::string note) {
  redact_known_shapes(note);
  if (notes.size() > max_notes || std::ranges::count(notes, note) > 0) return;
  notes.push_back(notes.size() < max_notes ? std::move(note) : "There are more, which are not shown");
}

Error too_many_results(const Limits& limits) {
  return {Errc::too_large,
          fmt::format("it has more than the limit of {} results. Split it into several runs", limits.results)};
}

std::string_view Builder::keep_name(std::string_view text, std::string_view previous) {
  if (text == previous) return previous;
  if (text.size() > options_.limits.name_bytes) {
    refuse(Errc::invalid,
           fmt::format("the name {} is longer than the limit of {} bytes", quote(text), options_.limits.name_bytes));
    return {};
  }
  return text.find('\0') == text.npos ? report_.text.keep(text) : report_.text.keep(without_nul(std::string{text}));
}

std::string_view Builder::keep_message(std::string_view text) {
  if (text.empty()) return {};
  return report_.text.keep(fit_to_show(text, options_.limits.message_bytes));
}

void Builder::set_format(const Format& format) {
  format_ = &format;
  set_dialect(format.dialect);
}

void Builder::set_dialect(const Dialect& dialect) {
  dialect_ = &dialect;
  report_.producer = dialect.producer;
}

std::uint32_t Builder::next_source(std::uint32_t part) {
  if (dialect_->repeats == Repeats::other_tests) return ++entries_;
  return dialect_->repeats == Repeats::attempts ? 0 : part;
}

void Builder::add(Execution execution) {
  if (execution.name.empty()) {
    return execution.outcome == Outcome::failed ? failed_entry("A test without a name failed", execution.message)
                                                : count(execution.outcome);
  }
  count(execution.outcome);
  if (refused()) return;
  const auto steady = without_addresses(execution.name);
  if (steady) {
    execution.source ^= source_of(execution.name);  // Two objects of one class are no attempts at one test.
    execution.name = *steady;
    report_.respellings.insert([](std::string_view suite) { return std::string{suite}; });
  }
  static constexpr Execution none;
  const auto& previous = report_.executions.empty() ? none : report_.executions.back();
  execution.suite = keep_name(execution.suite, previous.suite);
  execution.name = keep_name(execution.name, previous.name);
  execution.variant = keep_name(execution.variant, previous.variant);
  execution.folder = keep_name(execution.folder, previous.folder);
  execution.file = keep_name(execution.file, previous.file);
  execution.selector = keep_name(execution.selector, previous.selector);
  const bool failed = execution.outcome == Outcome::failed;
  execution.message = failed ? keep_message(execution.message) : std::string_view{};
  execution.trace = failed ? keep_message(execution.trace) : std::string_view{};
  report_.executions.push_back(execution);
}

void Builder::count(Outcome outcome, std::int64_t times) {
  if (times > static_cast<std::int64_t>(options_.limits.results) - report_.counts.total()) return refuse_as_too_many();
  report_.counts.add(outcome, times);
}

void Builder::problem(std::string_view what, std::string_view detail) {
  auto note = shorten(what, 1500);
  if (!trim(detail).empty()) note += ": " + fit_to_show(detail, 1000);
  add_note(report_.problems, without_nul(std::move(note)));
}

void Builder::failed_entry(std::string_view what, std::string_view detail) {
  count(Outcome::failed);
  report_.explains_exit_code = true;
  problem(what, detail);
}

void Builder::unnamed_failures(std::int64_t failures) {
  if (failures <= 0) return;
  count(Outcome::failed, failures);
  report_.unnamed_failures += failures;
  report_.explains_exit_code = true;
}

void Builder::warn(std::string warning) { add_note(report_.warnings, std::move(warning)); }

void Builder::refuse(Error error) {
  if (!error_) error_ = std::move(error);
}

Result<FileReport> Builder::finish() {
  if (error_) return fail(*error_);
  separate_namesakes(report_, dialect_->advice);
  return FileReport{std::move(report_), format_, dialect_};
}

}  // namespace deflake::reports
