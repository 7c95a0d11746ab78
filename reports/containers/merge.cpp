#include "reports/containers/merge.hpp"

#include <iterator>
#include <set>

#include "reports/builder.hpp"
#include "reports/lookalikes.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

// A name that comes again in another file is a retry only if the two paths differ in nothing but what numbers or
// names attempts. Two modules, or two legs of a matrix, have folders of their own or name their configuration.
// Where the producer's names are unique, the rest of a file's own name is free.
std::uint32_t source_of_path(std::string_view path, const Dialect& dialect) {
  static const RE2 attempt{
      R"((?:test_)?(?:attempts?|retry|retries|re-?runs?|try|run|round|repeat|iteration|first|second|third)[ _.-]*\d*)"
      R"(|(?:^|[/\\_.-])(?:\d|[[:xdigit:]]{16,})\b|(?:^|/)\d+/|(?:reports?|results?|junit|tests?)\d+(?:\.[a-z]+)?$|[_-]\d+$)"};
  static const RE2 versioned{R"(([a-z]{2,}\d{2,}))"};
  static const RE2 configuration{
      R"((?:^|[^a-z])((?:py(?:thon|py)?|jdk|java|node|net|go|ruby|php|gcc|clang|cuda)[_-]?\d+(?:\.\d+)*|\d+(?:\.\d+)+)"
      R"(|linux|ubuntu|windows|macos|darwin|android|ios|chrom(?:e|ium)|firefox|webkit|safari|debug|release)"
      R"(|[atm]san|x86_64|amd64|arm64|aarch64|cpu|gpu|rocm|sqlite|postgres|mysql))"};
  static const RE2 punctuation{R"([^\pL\pN]+)"};
  static const RE2 of_bazel{R"(test_attempts/attempt_\d+\.xml$)"};
  auto whole = to_lower(path);
  RE2::Replace(&whole, of_bazel, "test.xml");
  std::string key;
  re2::StringPiece rest{whole};
  for (std::string found; RE2::FindAndConsume(&rest, configuration, &found);) key += found;
  auto plain = whole;
  RE2::GlobalReplace(&plain, attempt, "");
  rest = plain;
  for (std::string found; RE2::FindAndConsume(&rest, versioned, &found);) key += found;
  const bool names_repeat = dialect.repeats <= Repeats::attempts_in_place;
  auto kept =
      names_repeat ? whole.substr(0, whole.rfind('.')) : whole.substr(0, whole.size() - base_name(whole).size());
  RE2::GlobalReplace(&kept, attempt, "");
  RE2::GlobalReplace(&kept, punctuation, "");
  return source_of(key + kept);
}

// Bazel and Microsoft's test platform retry by themselves, and hold nothing that then passes against the run.
bool is_runners_own_attempt(std::string_view path) {
  static const RE2 folder{R"((?:^|[/\\])(?:test_attempts|Retries[/\\][^/\\]+[/\\]\d+)[/\\])"};
  return finds(folder, path);
}

// PyTorch runs one class under several files, and names a report's folder, or the report, after the one that ran it.
std::string_view invoking_file_of(std::string_view path) {
  static const RE2 folder{R"((?:^|[/\\])python-(?:pytest|unittest)[/\\]([\w.-]{1,200})[/\\][^/\\]+$)"};
  static const RE2 file{R"((?:^|[/\\])((?:\w+\.){0,9}test_\w{1,200})-[[:xdigit:]]{16}\.xml$)"};
  const auto found = finds(folder, path) ? groups<1>(folder, path) : groups<1>(file, path);
  return found ? found->front() : std::string_view{};
}

// Its reports have random names, but it starts a new process only after a failure: so a test's attempts in a file
// where it never passed came first.
std::set<TestKey> never_passed(const Report& report) {
  std::set<TestKey> tests;
  for (const auto& execution : report.executions) {
    if (execution.outcome == Outcome::failed) tests.insert(key_of(execution));
  }
  for (const auto& execution : report.executions) {
    if (execution.outcome == Outcome::passed) tests.erase(key_of(execution));
  }
  return tests;
}

// A runner that dies leaves its report empty, while an empty log is only quiet.
bool is_quiet_log(std::string_view name, const Digest& digest) {
  static const RE2 report{R"((?i)\.(?:xml|trx|tap|jsonl?|ndjson|junit)$|^[^.]*$)"};
  return digest == digest_of("") && !finds(report, base_name(name));
}

}  // namespace

Result<void> Merger::add(const std::string& name, const Digest& digest, Result<FileReport> file,
                         const LaunchLabel& launch) {
  digests_.push_back(digest);
  if (file) return add_report(name, std::move(*file), launch);
  const Error error{file.error().code, fmt::format("{}: {}", quote(name), file.error().detail)};
  if (error.code == Errc::too_large) return fail(error);
  if (is_quiet_log(name, digest)) {
    ignored_.push_back(quote(name) + ": it is empty");
  } else if (error.code == Errc::unsupported) {
    ignored_.push_back(error.detail);
    if (file.error().detail.ends_with(shows_a_failure)) unread_.emplace_back(name, file.error().detail);
  } else {
    if (!damage_) damage_ = error;
    add_note(merged_.problems, "A report could not be read. " + error.detail);
  }
  return {};
}

Result<void> Merger::add_parameter(const std::string& name, const std::string& value) {
  if (value.empty() || merged_.parameters.try_emplace(name, value).first->second == value) return {};
  return fail(Errc::malformed, "its files or fields give different values for '{}'. Upload one run for each", name);
}

// A command that starts its runner again does so for another configuration, and so a second launch is no retry.
void Merger::keep_launches_apart(Execution& execution, std::int64_t launch) {
  auto& seen = launches_[key_of(execution)];
  if (std::exchange(seen.last, launch) != launch) ++seen.count;
  if (seen.count == 1) return;
  execution.variant = merged_.text.keep(join_present({execution.variant, fmt::format("launch {}", seen.count)}, "/"));
}

Result<void> Merger::add_report(const std::string& name, FileReport file, const LaunchLabel& launch) {
  auto& report = file.report;
  ++reports_;
  only_retries_ &= report.is_retries;
  if (report.counts.failed > 0) failed_producers_.insert(report.producer);
  merged_.counts += report.counts;
  if (merged_.counts.total() > static_cast<std::int64_t>(limits_.results)) return fail(too_many_results(limits_));
  for (const auto& [parameter, value] : report.parameters) {
    if (auto added = add_parameter(parameter, value); !added) return added;
  }
  const auto source = report.is_retries ? any_source : source_of_path(name, *file.dialect);
  const auto invoking_file = file.format->name == "junit" ? merged_.text.keep(invoking_file_of(name)) : "";
  const auto early = invoking_file.empty() ? std::set<TestKey>{} : never_passed(report);
  const auto folder = merged_.text.keep(launch.folder);
  for (auto execution : report.executions) {
    auto& executions = early.contains(key_of(execution)) ? first_attempts_ : merged_.executions;
    if (execution.variant.empty()) execution.variant = invoking_file;
    if (execution.folder.empty()) execution.folder = folder;
    if (launch.number > 0) keep_launches_apart(execution, launch.number);
    execution.source = source;
    if (execution.fingerprint > 0) execution.fingerprint += static_cast<std::uint32_t>(merged_.fingerprints.size());
    executions.push_back(execution);
  }
  merged_.text.absorb(std::move(report.text));
  std::ranges::copy(report.fingerprints, std::back_inserter(merged_.fingerprints));
  std::ranges::move(report.totals, std::back_inserter(merged_.totals));
  if (merged_.abort_codes.empty()) merged_.abort_codes = report.abort_codes;
  if (merged_.producer.empty() || (report.counts.failed > 0 && !report.is_retries)) merged_.producer = report.producer;
  merged_.unnamed_failures += report.unnamed_failures;
  (is_runners_own_attempt(name) ? has_own_attempts_ : merged_.explains_exit_code) |= report.explains_exit_code;
  merged_.respellings.merge(report.respellings);
  merged_.respells_into_known |= report.respells_into_known;
  if (report.vetting.at_the_door || !report.vetting.renames.empty()) merged_.vetting = std::move(report.vetting);
  if (report.recipe) merged_.recipe = std::move(report.recipe);
  // A native report's problems are whole sentences about the run.
  const auto where = file.format->name == "native" ? "" : quote(name) + ": ";
  for (const auto& problem : report.problems) add_note(merged_.problems, where + problem);
  for (const auto& warning : report.warnings) add_note(merged_.warnings, fmt::format("{}: {}", quote(name), warning));
  return {};
}

Result<Report> Merger::finish() {
  if (reports_ == 0 && damage_) return fail(*damage_);
  if (reports_ == 0) {
    return fail(Errc::unsupported, "it holds no test report{}", ignored_.empty() ? "" : ". " + ignored_.front());
  }
  merged_.executions.insert(merged_.executions.begin(), first_attempts_.begin(), first_attempts_.end());
  separate_namesakes(
      merged_,
      "They are in files whose paths look like different modules or configurations. Upload each with its "
      "own 'variant', or name retries like attempt-2/report.xml");
  if (has_own_attempts_ && !never_passed(merged_).empty()) merged_.explains_exit_code = true;
  if (only_retries_ && !ignored_.empty()) add_note(merged_.problems, "No report could be read. " + ignored_.front());
  for (const auto& [name, what] : unread_) {
    // A runner may write the same results in a second format.
    const auto is_its = [&text = what](std::string_view producer) { return contains(text, producer); };
    if (std::ranges::none_of(failed_producers_, is_its)) add_note(merged_.unread, quote(name));
  }
  for (const auto& note : ignored_) add_note(merged_.warnings, "A file was ignored. " + note);
  // The same files are the same run, however they were packed.
  std::sort(digests_.begin(), digests_.end());
  merged_.digest = digests_.front();
  for (std::size_t index = 1; index < digests_.size(); ++index) {
    merged_.digest = digest_of(merged_.digest.bytes(), digests_[index].bytes());
  }
  return std::move(merged_);
}

}  // namespace deflake::reports
