#include "runners/cargo/output.hpp"

#include <nlohmann/json.hpp>

#include "runners/native_report.hpp"
#include "util/regex.hpp"

namespace deflake::runners::cargo {
namespace {

bool is_message(std::string_view line) { return line.starts_with(R"({"reason":")"); }

// "path+file:///a/shop#0.1.0", "path+file:///a/b#shop@0.1.0", or before 1.77 "shop 0.1.0 (path+file:///a/b)".
std::string package_of(const std::string& id) {
  static const RE2 name{R"(^([\w-]+) |#([\w-]+)@|/([^/#]+)#[^@]*$)"};
  const auto found = groups<3>(name, id);
  return found ? join(*found, "") : id;
}

void note_program(std::string_view line, std::map<std::string, std::string>& suites) {
  auto message = nlohmann::json::parse(line, nullptr, false);
  if (!message.is_object() || !message["executable"].is_string() || message["profile"]["test"] != true) return;
  const auto kind = message["target"]["kind"].at(0).get<std::string>();
  const auto name = message["target"].value("name", "");
  const auto target = kind == "test" ? name : is_among(kind, {"bin", "example", "bench"}) ? kind + "/" + name : "";
  suites[std::string{base_name(message["executable"].get<std::string>())}] =
      join_present({package_of(message.value("package_id", "")), target}, "::");
}

// What follows the place of the panic.
std::string panic_message(std::string_view printed) {
  static const RE2 panic{R"((?s)panicked at [^\n]*:\n(.*?)(?:\nnote: run with|\nstack backtrace|\nFAILED\n|\z))"};
  const auto found = groups<1>(panic, printed);
  return found ? std::string{trim(found->front())} : "";
}

// One pass of libtest over a program's tests. A test may print anything, so the list at the end says which failed.
struct Round {
  std::int64_t size = 0;
  Words names;
  std::set<std::string> ignored;
  std::map<std::string, std::string> printed;
  Words failed;
  std::string* block = nullptr;
  bool is_past_tests = false;
  // A test may start its own program, which prints a round within this one. For each, `is_past_tests` as it began.
  std::vector<bool> inner;
  // The failures of a summary that is this round's after all, if nothing follows: an inner round may die without one.
  std::optional<std::int64_t> likely_end;

  void end_inner(std::int64_t tests, std::int64_t failures) {
    is_past_tests = inner.back();
    inner.pop_back();
    block = nullptr;
    if (tests == size) likely_end = failures;
  }

  void read(std::string_view line) {
    static const RE2 test{R"(test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. ?(ignored)?)"};
    static const RE2 heading{R"(^---- (.+) stdout ----$)"};
    static const RE2 panic{R"(^thread '(.+?)' .*panicked at )"};
    const bool lists_tests = !(inner.empty() ? is_past_tests : inner.front());
    if (line == "failures:" || line == "successes:") {
      is_past_tests = true;
      block = nullptr;
      failed.clear();
    } else if (const auto found = lists_tests ? groups<2>(test, line) : std::nullopt) {
      likely_end.reset();
      block = nullptr;
      names.emplace_back(found->at(0));
      if (!found->at(1).empty()) ignored.insert(names.back());
    } else if (const auto name = groups<1>(heading, line)) {
      block = &printed[std::string{name->front()}];
    } else if (const auto thread = is_past_tests ? std::nullopt : groups<1>(panic, line)) {  // Under --nocapture.
      block = &printed[std::string{thread->front()}].append(line).append("\n");
    } else if (block != nullptr) {
      block->append(line).append("\n");
    } else if (is_past_tests && line.starts_with("    ")) {
      failed.emplace_back(trim(line));
    }
  }
};

class Reader {
 public:
  void read(std::string_view line) {
    static const RE2 program{R"(^ +Running (?:.* \((.+)\)|`(?:\S+=\S* )*(\S+).*`)$)"};
    static const RE2 begin{R"(^running (\d+) tests?$)"};
    static const RE2 end{R"(^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured)"};
    static const RE2 complaint{R"(^error: (?:test|doctest|bench) failed)"};
    if (is_message(line)) return read_message(line);
    if (finds(complaint, line)) take_likely_end();
    const auto started = groups<2>(program, line);
    const bool is_known = started && suites_.contains(std::string{base_name(join(*started, ""))});
    if (is_known || line.starts_with("   Doc-tests ")) {
      end_program();
      suite_ = is_known ? suites_.at(std::string{base_name(join(*started, ""))}) : suite_of_doc_tests;
    } else if (const auto totals = round_ ? groups<4>(end, line) : std::nullopt) {
      read_summary(*totals);
    } else if (const auto size = suite_.empty() ? std::nullopt : groups<1>(begin, line)) {
      round_ ? round_->inner.push_back(round_->is_past_tests)
             : void(round_.emplace().size = parse_integer(size->front()).value_or(0));
    } else if (round_) {
      round_->read(line);
    } else if (contains(line, "process didn't exit successfully") || (finds(complaint, line) && failures_ == 0)) {
      if (!suite_.empty()) problem("failed outside its tests");
    }
  }

  Words finish() {
    end_launch();
    return std::move(reports_);
  }

 private:
  void read_message(std::string_view line) {
    if (!suite_.empty()) end_launch();
    if (contains(line, R"("executable":")")) note_program(line, suites_);
    if (!line.starts_with(R"({"reason":"build-finished")")) return;
    has_begun_ = true;
    if (contains(line, "false")) report_.problems.emplace_back("The build failed");
  }

  void problem(std::string_view what) {
    report_.problems.push_back(fmt::format("The test program {} {}", quote(suite_), what));
  }

  void end_round(std::int64_t failures) {
    static const RE2 place{R"( \(line \d+\)$)"};
    auto& round = *round_;
    if (failures == 0) round.failed.clear();
    if (std::ssize(round.failed) != failures) problem("does not name every test that failed");
    const std::set<std::string> failed{round.failed.begin(), round.failed.end()};
    round.names.insert(round.names.end(), failed.begin(), failed.end());
    std::set<std::string_view> seen;
    for (const auto& name : round.names) {
      if (!seen.insert(name).second) continue;
      auto& entry = report_.entries.emplace_back(NativeReport::Entry{suite_, name});
      if (RE2::Replace(&entry.name, place, "")) entry.definition = name;
      if (round.ignored.contains(name)) entry.outcome = Outcome::skipped;
      if (!failed.contains(name)) continue;
      entry.outcome = Outcome::failed;
      entry.trace = trim(round.printed[name]);
      entry.message = panic_message(entry.trace);
    }
    failures_ += failures;
    round_.reset();
  }

  void read_summary(const std::array<std::string_view, 4>& counts) {
    std::int64_t tests = 0;
    for (const auto count : counts) tests += parse_integer(count).value_or(0);
    const auto failures = parse_integer(counts[1]).value_or(0);
    round_->inner.empty() ? end_round(failures) : round_->end_inner(tests, failures);
  }

  void take_likely_end() {
    if (round_ && round_->likely_end) end_round(*round_->likely_end);
  }

  void end_program() {
    take_likely_end();
    if (round_) problem("ended before its last test");
    round_.reset();
    suite_.clear();
    failures_ = 0;
  }

  void end_launch() {
    end_program();
    if (std::exchange(has_begun_, false)) reports_.push_back(std::exchange(report_, {}).text());
  }

  std::map<std::string, std::string> suites_;
  Words reports_;
  NativeReport report_;
  bool has_begun_ = false;
  std::string suite_;  // Of the program that is running.
  std::int64_t failures_ = 0;
  std::optional<Round> round_;
};

}  // namespace

std::map<std::string, std::string> suites_in(std::string_view output) {
  std::map<std::string, std::string> suites;
  while (!output.empty()) note_program(take_line(output), suites);
  return suites;
}

std::set<bool> wishes_for_doc_tests(std::string_view output) {
  static const RE2 library{R"re("kind":\[[^\]]*"(?:r?lib|proc-macro)".*?"doctest":(\w+))re"};
  std::set<bool> wishes;
  for (const auto line : split(output, "\n")) {
    if (const auto found = contains(line, "path+file:") ? groups<1>(library, line) : std::nullopt)
      wishes.insert(found->front() == "true");
  }
  return wishes;
}

Words reports_in(std::string_view output) {
  static const RE2 colour{"\x1b(?:\\[[0-9;]*[A-Za-z]|\\(B)"};
  Reader reader;
  while (!output.empty()) {
    std::string line{take_line(output)};
    RE2::GlobalReplace(&line, colour, "");
    reader.read(line);
  }
  return reader.finish();
}

std::string without_messages(std::string_view line) { return is_message(line) ? "" : fmt::format("{}\n", line); }

}  // namespace deflake::runners::cargo
