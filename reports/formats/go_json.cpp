#include <set>

#include "reports/console.hpp"
#include "reports/dialects/go.hpp"
#include "reports/formats/shared/durations.hpp"
#include "reports/formats/shared/json.hpp"
#include "reports/namesakes.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

struct Running {
  std::string output;
  bool paused = false;
};

// One execution of a package's test binary. Reruns add more to the same stream.
struct Round {
  std::map<std::string, Running, std::less<>> running;
  std::vector<Execution> finished;
  std::string output;
  bool cached = false;
};

class GoEventReader {
 public:
  explicit GoEventReader(Builder& out) : out_{out}, parser_{out.options().limits} {}

  void read_line(std::string_view whole) {
    static const RE2 unbuilt{R"(^FAIL\s+(\S+) \[(?:build|setup) failed\])"};
    const auto line = trim(whole);
    ++line_number_;
    if (!line.starts_with("{\"") && line != "{") {
      // Before Go 1.24, a build failure is plain text.
      if (const auto found = groups<1>(unbuilt, line)) fail_package(found->front(), line);
      return;
    }
    const auto event = parser_.parse(line);
    if (event) return read_event(*event);
    if (line.size() < 10 || line.starts_with(R"({"Time")") || contains(line, R"("Action")")) {
      out_.refuse(parser_.explain(line, line_number_));
    }
  }

  void finish(std::size_t lines) {
    if (!rounds_.empty()) {
      return out_.refuse(Errc::malformed,
                         fmt::format("line {}: the output of go test is cut off, as the package {} has no verdict",
                                     lines, quote(rounds_.begin()->first)));
    }
    std::vector<Execution*> tests;
    tests.reserve(executions_.size());
    for (auto& execution : executions_) tests.push_back(&execution);
    const auto mirrors = find_go_mirrors(tests);
    for (std::size_t index = 0; index < executions_.size(); ++index) {
      std::ranges::binary_search(mirrors, index) ? out_.count(Outcome::failed) : out_.add(executions_[index]);
    }
  }

 private:
  void read_event(Json event) {
    const auto action = string_member(event, "Action");
    const auto package = string_member(event, "Package");
    if (action == "build-output") build_output_ += string_member(event, "Output");
    if (action == "build-fail") {
      const auto path = string_member(event, "ImportPath");
      fail_package(path.substr(0, path.find(' ')), std::exchange(build_output_, {}));
    }
    if (!is_among(action, {"start", "run", "pause", "cont", "output", "pass", "fail", "skip"})) return;
    const auto test = string_member(event, "Test");
    auto round = rounds_.find(package);
    if (round == rounds_.end()) {
      if (action == "output") return;
      round = rounds_.try_emplace(std::string{package}).first;
    }
    if (!test.empty()) return read_test_event(event, action, test, round->first, round->second);
    if (action == "output") {
      const auto output = string_member(event, "Output");
      round->second.output += output;
      round->second.cached |= output.starts_with("ok") && contains(output, "(cached)");
    } else if (is_among(action, {"pass", "fail", "skip"})) {
      finish_round(package, round->second, action == "fail");
      rounds_.erase(round);
    }
  }

  void read_test_event(Json event, std::string_view action, std::string_view test, std::string_view package,
                       Round& round) {
    auto found = round.running.find(test);
    if (action == "output") {
      (found == round.running.end() ? round.output : found->second.output) += string_member(event, "Output");
      return;
    }
    if (found == round.running.end()) found = round.running.try_emplace(std::string{test}).first;
    found->second.paused = action == "pause";
    if (!is_among(action, {"pass", "fail", "skip"})) return;
    const auto outcome = action == "pass" ? Outcome::passed : action == "fail" ? Outcome::failed : Outcome::skipped;
    auto& execution = finish_test(package, test, outcome, found->second, round);
    if (double seconds = 0; event["Elapsed"].get(seconds) == simdjson::SUCCESS) {
      execution.duration_ms = to_milliseconds(seconds);
    }
    round.running.erase(found);
  }

  Execution& finish_test(std::string_view package, std::string_view test, Outcome outcome, const Running& running,
                         Round& round) {
    const auto suite = round.finished.empty() ? text_.keep(package) : round.finished.front().suite;
    const auto trace = outcome == Outcome::failed ? without_go_framing(running.output) : "";
    return round.finished.emplace_back(
        Execution{.suite = suite, .name = text_.keep(test), .trace = text_.keep(trace), .outcome = outcome});
  }

  void finish_round(std::string_view package, Round& round, bool failed) {
    for (const auto& [test, running] : round.running) {
      if (!failed && test.starts_with("Test")) out_.warn(fmt::format("{} began and has no verdict", quote(test)));
      if (!failed) continue;
      out_.problem(fmt::format("The package {} stopped before its tests had finished", quote(package)));
      // A test that waited for its turn had no part in that.
      running.paused ? out_.count(Outcome::failed)
                     : static_cast<void>(finish_test(package, test, Outcome::failed, running, round));
    }
    bool explained = false;
    for (auto& execution : round.finished) {
      if (execution.outcome == Outcome::failed) {
        explained = true;
        failed_.insert(key_of(execution));
        check_for_go_crash(execution, out_);
      }
      // The cache is keyed by the test binary, so a cached rerun of what has just failed here does show a flake.
      execution.replayed = round.cached && !failed_.contains(key_of(execution));
      executions_.push_back(execution);
    }
    out_.report().explains_exit_code |= explained;
    const auto output = without_go_framing(round.output);
    if (failed && !explained) fail_package(package, output);
    if (failed && explained) check_for_go_crash({.suite = package, .name = "TestMain", .trace = output}, out_);
    if (round.cached && !round.finished.empty()) {
      out_.warn("Results that go test replayed from its cache are no evidence. Run it with -count=1");
    }
  }

  void fail_package(std::string_view package, std::string_view output) {
    out_.report().explains_exit_code = true;
    if (!broken_.emplace(package).second) return;
    out_.problem(fmt::format("The package {} failed outside any test", quote(package)), output);
  }

  Builder& out_;
  JsonParser parser_;
  std::size_t line_number_ = 0;
  TextPool text_;
  std::map<std::string, Round, std::less<>> rounds_;
  std::vector<Execution> executions_;
  std::set<TestKey> failed_;
  std::set<std::string> broken_;
  std::string build_output_;
};

bool is_go_json(std::string_view log) {
  static const RE2 event{R"((?m)^\s*\{(?:"\w+": ?"[^"\n]*", ?)*"Action": ?"[a-z-]+"[,}])"};
  return finds(event, log);
}

}  // namespace

extern const Format go_format{.name = "go",
                              .dialect = {"go test", Repeats::attempts, ""},
                              .log = {.recognises = is_go_json,
                                      .read = read_each_line<GoEventReader>,
                                      .sign_of_failure = {R"re((?m)^\{.*"Action": ?"fail")re"},
                                      .begins_as_json = true}};

}  // namespace deflake::reports
