#include "reports/console.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

using Name = std::pair<std::string_view, std::string_view>;  // The class, and the method.

// "test_a (m.C.test_a)", or before Python 3.11 "test_a (m.C)".
Name name_from(std::string_view method, std::string_view owner) {
  if (owner.size() > method.size() && owner.ends_with(method) && owner[owner.size() - method.size() - 1] == '.') {
    owner.remove_suffix(method.size() + 1);
  }
  return {owner, method};
}

bool is_no_test(const Name& name) {
  return is_among(name.second, {"setUpClass", "tearDownClass", "setUpModule", "tearDownModule"}) ||
         name.first.ends_with("_FailedTest");
}

// The exception, which follows the indented frames of the last traceback.
std::string_view message_in(std::string_view trace) {
  const auto last = trace.rfind("Traceback (most recent call last):");
  if (last == trace.npos) return trace;
  trace.remove_prefix(last);
  take_line(trace);
  while (trace.starts_with(' ')) take_line(trace);
  return trace;
}

struct Seen {
  std::vector<std::optional<Outcome>> verdicts;  // One for each start in -v output.
  std::vector<std::string> traces;               // One for each FAIL or ERROR block.
};

// One run of unittest, up to its "OK" or "FAILED".
struct Session {
  std::map<Name, Seen> tests;
  std::vector<Name> order;
  std::optional<std::int64_t> ran;
  bool in_blocks = false;

  Seen& seen(const Name& name) {
    const auto [found, added] = tests.try_emplace(name);
    if (added) order.push_back(name);
    return found->second;
  }
};

// A test's own output can imitate a verdict, so the blocks decide whether it failed. Verdicts only say which of
// several attempts did.
std::vector<Outcome> attempts_of(const Seen& seen) {
  const auto failures = std::ranges::count(seen.verdicts, Outcome::failed);
  const bool consistent = failures > 0 && failures <= std::ssize(seen.traces);
  if (!seen.traces.empty() && !consistent) return {std::max<std::size_t>(seen.verdicts.size(), 1), Outcome::failed};
  std::vector<Outcome> attempts;
  for (const auto verdict : seen.verdicts) {
    if (verdict && (verdict != Outcome::failed || consistent)) attempts.push_back(*verdict);
  }
  return attempts;
}

class UnittestReader {
 public:
  explicit UnittestReader(Builder& out) : out_{out} {}

  void read_line(std::string_view line) {
    static const RE2 block{R"(^(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: (\S+) \(([^\s()]+)\))"};
    static const RE2 ran{R"(^Ran (\d{1,12}) tests? in \d)"};
    static const RE2 closing{R"(^(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?\s*$)"};
    const bool after_rule = std::exchange(after_rule_, line.starts_with("=========="));
    if (const auto name = after_rule ? groups<2>(block, line) : std::nullopt) {
      session_.in_blocks = true;
      verdict_ = nullptr;
      trace_ = &session_.seen(name_from(name->at(0), name->at(1))).traces.emplace_back();
      if (line.starts_with('U')) *trace_ = "Unexpected success";
    } else if (const auto count = groups<1>(ran, line)) {
      session_.ran = parse_integer(count->front());
    } else if (const auto result = session_.ran ? groups<2>(closing, line) : std::nullopt) {
      finish_session(result->at(0) == "FAILED", Summary{result->at(1)});
    } else if (!session_.in_blocks) {
      read_progress(line);
    } else if (!after_rule_ && !line.starts_with("----------")) {
      trace_->append(line) += '\n';
    }
  }

  void finish(std::size_t lines) {
    if (sessions_ > 0 && !session_.ran && session_.tests.empty()) return;
    out_.refuse(
        Errc::malformed,
        fmt::format("line {}: unittest's output is cut off before its 'Ran N tests' and 'OK' or 'FAILED'", lines));
  }

 private:
  void read_progress(std::string_view line) {
    static const RE2 start{R"(^([\pL_][\pL\pN_]*) \(([\pL_][\pL\pN_.<>]*)\)(?:$| \.\.\.))"};
    static const RE2 verdict{
        R"((?:^|\.\.\. )(ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['"].*['"]| \([\d.]+s\))?\s*$)"};
    check_for_python_crash(line, out_);
    const auto name = groups<2>(start, line);
    if (name && (contains(line, " ...") || contains(name->at(1), "."))) {
      verdict_ = &session_.seen(name_from(name->at(0), name->at(1))).verdicts.emplace_back();
    }
    const auto word = verdict_ != nullptr ? groups<1>(verdict, line) : std::nullopt;
    if (!word || *verdict_ == Outcome::failed) return;
    *verdict_ = word->front() == "ok"                                      ? Outcome::passed
                : is_among(word->front(), {"skipped", "expected failure"}) ? Outcome::skipped
                                                                           : Outcome::failed;
  }

  void add_test(const Name& name, const Seen& seen, Counts& named) {
    const auto selector = fmt::format("{}.{}", name.first, name.second);
    Execution test{
        .suite = name.first, .name = name.second, .selector = selector, .source = out_.next_source(sessions_)};
    std::size_t failures = 0;
    for (const auto outcome : attempts_of(seen)) {
      test.outcome = outcome;
      if (outcome == Outcome::failed) test.trace = seen.traces[std::min(failures++, seen.traces.size() - 1)];
      test.message = message_in(test.trace);
      // unittest calls every exception an error, but for a failed assertion.
      test.is_error = !test.message.empty() && !test.message.starts_with("AssertionError");
      named.add(outcome);
      out_.add(test);
    }
  }

  void finish_session(bool failed, const Summary& summary) {
    ++sessions_;
    Counts named;
    std::int64_t blocks = 0;
    for (const auto& name : session_.order) {
      const auto& seen = session_.tests.at(name);
      blocks += std::ssize(seen.traces);
      if (!is_no_test(name)) {
        add_test(name, seen, named);
      } else if (!seen.traces.empty()) {
        out_.failed_entry(fmt::format("{} of {} failed", quote(name.second), quote(name.first)),
                          message_in(seen.traces.front()));
        if (name.first.ends_with("_FailedTest")) ++named.failed;  // It is among those that "ran".
      }
    }
    const auto claimed =
        std::max<std::int64_t>(summary.sum({"failures", "errors", "unexpected successes"}), failed ? 1 : 0);
    const auto unnamed = std::max<std::int64_t>(0, claimed - blocks);
    const auto skipped = std::max<std::int64_t>(0, summary.sum({"skipped", "expected failures"}) - named.skipped);
    out_.unnamed_failures(unnamed);
    out_.count(Outcome::skipped, skipped);
    out_.count(Outcome::passed, std::max<std::int64_t>(0, *session_.ran - named.total() - unnamed - skipped));
    out_.report().explains_exit_code |= failed;
    session_ = {};
    verdict_ = nullptr;
  }

  Builder& out_;
  Session session_;
  std::uint32_t sessions_ = 0;
  std::optional<Outcome>* verdict_ = nullptr;  // Of the test that is running.
  std::string* trace_ = nullptr;               // Of the block that is open.
  bool after_rule_ = false;
};

bool is_unittest_console(std::string_view log) {
  static const RE2 line{R"((?m)^(?:Ran \d+ tests? in \d|(?:FAIL|ERROR): \w+ \([\w.]+\)|test\w* \([\w.]+\) \.\.\.))"};
  return finds(line, log);
}

}  // namespace

extern const Format unittest_format{
    .name = "unittest",
    .dialect = {"unittest", Repeats::attempts_in_part, advice_to_split},
    .log = {is_unittest_console, read_each_line<UnittestReader>, {R"((?m)^Ran \d+ tests? in \S+\s+FAILED \()"}}};

}  // namespace deflake::reports
