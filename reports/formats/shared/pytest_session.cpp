#include "reports/formats/shared/pytest_session.hpp"

#include "reports/dialects/pytest.hpp"
#include "reports/namesakes.hpp"

namespace deflake::reports {
namespace {

bool means_failure(std::string_view word) { return is_among(word, {"FAILED", "ERROR"}) || word.starts_with("SUBFAIL"); }

Outcome outcome_of(std::string_view word) {
  if (word == "RERUN" || means_failure(word)) return Outcome::failed;
  return is_among(word, {"PASSED", "XPASS"}) ? Outcome::passed : Outcome::skipped;
}

// One attempt can print several words: a subtest's before the test's own, and a teardown's ERROR or RERUN after it.
std::vector<Outcome> attempts_in(const std::vector<std::string_view>& words) {
  std::vector<Outcome> attempts;
  std::string_view previous;
  for (const auto word : words) {
    const bool continues = previous.starts_with("SUBFAIL") || (word == "RERUN" && previous == "PASSED") ||
                           (word == "ERROR" && !is_among(previous, {"", "RERUN"}));
    if (continues) {
      attempts.back() = Outcome::failed;
    } else {
      attempts.push_back(outcome_of(word));
    }
    previous = word;
  }
  return attempts;
}

// `passed_if_unnamed`: the summary names all that did not pass.
std::vector<Outcome> attempts_of(const PytestEntry& entry, bool passed_if_unnamed) {
  const bool failed = std::ranges::any_of(entry.summary, means_failure);
  auto attempts = attempts_in(entry.progress);
  if (!attempts.empty()) {
    // A test's own output can imitate a verdict, and the summary is believed over it.
    if (failed && std::ranges::none_of(entry.progress, means_failure)) std::ranges::fill(attempts, Outcome::failed);
    return attempts;
  }
  attempts.assign(std::ranges::count(entry.summary, "RERUN"), Outcome::failed);
  const auto last = std::ranges::find_if(entry.summary, [](std::string_view word) { return word != "RERUN"; });
  if (failed || last != entry.summary.end()) {
    attempts.push_back(failed ? Outcome::failed : outcome_of(*last));
  } else if (passed_if_unnamed && !attempts.empty()) {
    attempts.push_back(Outcome::passed);
  }
  return attempts;
}

// The last block of "E" lines, which is what the XML has as the message.
std::string message_in(std::string_view traceback) {
  std::string message;
  std::size_t margin = 0;
  while (!traceback.empty()) {
    const auto line = take_line(traceback);
    if (line.starts_with("-----") && contains(line, " Captured ")) break;
    if (line != "E" && !line.starts_with("E  ")) {
      margin = 0;
      continue;
    }
    const auto indent = std::min(line.find_first_not_of(' ', 1), line.size());
    if (margin == 0) message.clear(), margin = indent;
    message.append(line.substr(std::min(margin, indent))) += '\n';
  }
  return message;
}

std::int64_t words_in(const PytestSession& session, std::initializer_list<std::string_view> words) {
  std::int64_t total = 0;
  const auto wanted = [&](std::string_view word) { return is_among(word, words); };
  for (const auto& entry : session.entries) {
    total += std::max(std::ranges::count_if(entry.progress, wanted), std::ranges::count_if(entry.summary, wanted));
  }
  return total;
}

class Adder {
 public:
  Adder(PytestSession& session, Builder& out) : session_{session}, out_{out} {
    const auto& closing = session.closing;
    const auto beyond = [&](std::int64_t claimed, std::initializer_list<std::string_view> words) {
      return std::max<std::int64_t>(0, claimed - words_in(session, words));
    };
    unnamed_ = {beyond(closing.sum({"passed", "xpassed"}), {"PASSED", "XPASS"}),
                beyond(closing.sum({"failed", "error", "errors"}), {"FAILED", "ERROR", "SUBFAILED", "SUBFAIL"}),
                beyond(closing.sum({"skipped", "xfailed"}), {"SKIPPED", "XFAIL"})};
    unnamed_reruns_ = beyond(closing.sum({"rerun"}), {"RERUN"});
    all_else_passed_ = unnamed_.failed == 0 && unnamed_.skipped == 0 && !session.stopped_early;
    source_ = out.next_source(source_of(session.environment));
  }

  void add() {
    for (const auto& entry : session_.entries) add_entry(entry);
    const auto finals = session_.closing.sum({"passed", "xpassed", "failed", "error", "errors", "skipped", "xfailed"});
    // Options such as --last-failed pick single repeats, and then the others did not pass: they never ran.
    const bool complete = session_.repeat && finals % *session_.repeat == 0 && !session_.stopped_early;
    for (const auto& [name, repeats] : repeated_) add_repeats(repeats, complete);
    out_.count(Outcome::passed, unnamed_.passed);
    out_.count(Outcome::skipped, unnamed_.skipped);
    out_.count(Outcome::failed, unnamed_reruns_);
    out_.unnamed_failures(unnamed_.failed);
    if (unnamed_reruns_ > 0) out_.warn("pytest reran tests that its output does not name. Run it with -v");
  }

 private:
  using Repeats = std::map<std::int64_t, std::vector<Execution>>;  // By index.

  std::string_view take_traceback(std::string_view title) {
    const auto found = session_.tracebacks.lower_bound(title);
    if (found == session_.tracebacks.end() || found->first != title) return {};
    return session_.tracebacks.extract(found).mapped();
  }

  void add_entry(const PytestEntry& entry) {
    const auto attempts = attempts_of(entry, all_else_passed_ && unnamed_.passed > 0);
    if (attempts.empty()) return;
    const bool failed = std::ranges::count(attempts, Outcome::failed) > 0;
    if (!contains(entry.node_id, "::")) {
      if (!failed) return out_.count(attempts.back());
      const auto message = message_in(take_traceback(entry.node_id));
      return out_.failed_entry(fmt::format("pytest could not collect {}", quote(entry.node_id)),
                               message.empty() ? entry.message : message);
    }
    if (entry.progress.empty() && entry.summary.back() == "RERUN" && attempts.back() == Outcome::passed &&
        std::ranges::count(entry.summary, "RERUN") == std::ssize(entry.summary)) {
      --unnamed_.passed;
    }
    out_.report().explains_exit_code |=
        std::ranges::any_of(entry.progress, means_failure) || std::ranges::any_of(entry.summary, means_failure);
    const auto name = split_node_id(entry.node_id);
    Execution test{.suite = text_.keep(name.suite),
                   .name = name.name,
                   .file = name.file,
                   .selector = entry.node_id,
                   .source = source_};
    if (failed) {
      const auto classes = test.suite.substr(std::min(test.suite.size(), dotted_module(name.file).size() + 1));
      test.trace = take_traceback(join_present({classes, name.name}, "."));
      test.message = text_.keep(message_in(test.trace));
      if (test.message.empty()) test.message = entry.message;
      const auto& words = entry.summary.empty() ? entry.progress : entry.summary;
      test.is_error = std::ranges::count(words, "ERROR") > 0 && std::ranges::count(words, "FAILED") == 0;
    }
    const auto repeat = session_.repeat ? split_repeat(entry.node_id) : std::nullopt;
    const bool folded = repeat && repeat->count == session_.repeat;
    if (folded) {
      test.selector = text_.keep(repeat->name);
      test.name = split_node_id(test.selector).name;
    }
    for (const auto outcome : attempts) {
      test.outcome = outcome;
      folded ? repeated_[test.selector][repeat->index].push_back(test) : out_.add(test);
    }
  }

  // A repeat that the output does not name has passed, unless it is one of the unnamed skips or failures.
  void add_repeats(const Repeats& repeats, bool complete) {
    const auto missing = *session_.repeat - std::ssize(repeats);
    auto passes = complete && missing <= unnamed_.total() ? missing - unnamed_.failed - unnamed_.skipped : 0;
    auto pass = repeats.begin()->second.front();
    pass.outcome = Outcome::passed;
    std::int64_t next = 1;
    const auto add_passes_before = [&](std::int64_t index) {
      for (; next < index && passes > 0 && !out_.refused(); ++next, --passes, --unnamed_.passed) out_.add(pass);
      next = index + 1;
    };
    for (const auto& [index, attempts] : repeats) {
      add_passes_before(index);
      for (const auto& attempt : attempts) out_.add(attempt);
    }
    add_passes_before(*session_.repeat + 1);
  }

  PytestSession& session_;
  Builder& out_;
  TextPool text_;
  Counts unnamed_;
  std::int64_t unnamed_reruns_ = 0;
  bool all_else_passed_ = false;
  std::uint32_t source_ = 0;
  std::map<std::string_view, Repeats> repeated_;
};

}  // namespace

PytestEntry& PytestSession::entry(std::string_view node_id) {
  auto& found = by_node_id[node_id];
  if (found == nullptr) found = &entries.emplace_back(PytestEntry{node_id});
  return *found;
}

void add_pytest_session(PytestSession& session, Builder& out) { Adder{session, out}.add(); }

}  // namespace deflake::reports
