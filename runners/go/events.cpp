#include "runners/go/events.hpp"

#include <nlohmann/json.hpp>

#include "util/regex.hpp"

namespace deflake::runners::go {
namespace {

// A check that follows the tests, such as one for leaks, shows only in the exit code, or waits for them all to pass.
bool checks_after_its_tests(const Parts& command, std::string_view package, const Machine& machine) {
  static const RE2 test_main{R"((?ms)^func TestMain\((.*?)(?:^func |\z))"};
  static const RE2 ends_with_them{R"(os\.Exit\(\w+\.Run\(\)\))"};
  const Words format{"-f", R"({{range .TestGoFiles}}{{$.Dir}}/{{println .}}{{end}})"
                           R"({{range .XTestGoFiles}}{{$.Dir}}/{{println .}}{{end}})"};
  const auto chosen = package == "command-line-arguments" ? command.packages : Words{std::string{package}};
  const auto files = machine.output_of(command.listing(format, chosen));
  return !files || std::ranges::any_of(split(*files, "\n"), [&](std::string_view file) {
    const auto source = machine.content_of(std::string{file});
    const auto body = groups<1>(test_main, source);
    return body && !finds(ends_with_them, body->front());
  });
}

}  // namespace

std::string text_of_event(std::string_view line) {
  const auto event = line.starts_with('{') ? nlohmann::json::parse(line, nullptr, false) : nlohmann::json{};
  if (!event.is_object()) return fmt::format("{}\n", line);
  return event.contains("Output") && event["Output"].is_string() ? event["Output"].get<std::string>() : "";
}

Words launches_in(std::string_view events) {
  static const RE2 event{R"re(^\{.*?"Action":"([a-z]+)","Package":"([^"]+)"(,"Test":)?)re"};
  std::map<std::string_view, std::size_t> verdicts;
  Words launches(1);
  while (!events.empty()) {
    const auto line = take_line(events);
    const auto found = groups<3>(event, line);
    const auto launch = found ? verdicts[found->at(1)] : 0;
    launches.resize(std::max(launches.size(), launch + 1));
    launches[launch].append(line).append("\n");
    if (found && found->at(2).empty() && is_among(found->at(0), {"pass", "fail", "skip"})) ++verdicts[found->at(1)];
  }
  return launches;
}

void FailureReader::operator()(std::string_view line, Account& account) const {
  static const RE2 failed_package{R"(^FAIL\t(\S+)\t)"};
  static const RE2 shuffled{R"re("Package":"([^"]+)","Output":"-test\.shuffle (-?\d+))re"};
  if (const auto seed = contains(line, "-test.shuffle") ? groups<2>(shuffled, line) : std::nullopt)
    account.seeds_of_suites[std::string{seed->at(0)}][SeedKind::order] = parse_integer(seed->at(1)).value_or(0);
  if (contains(line, "WARNING: DATA RACE")) {
    account.other_checks = true;
    if (line.starts_with('{') && !contains(line, R"("Test":)")) account.problems = {"A data race outside any test"};
  }
  if (!contains(line, "FAIL")) return;
  const auto text = text_of_event(line);
  const auto package = groups<1>(failed_package, text);
  if (!package) return;
  // Subtests are not collected, so only the history shows those that a failure kept from starting.
  account.finished = fails_fast ? std::optional{false} : std::nullopt;
  if (command && !account.other_checks)
    account.other_checks = checks_after_its_tests(*command, package->front(), *machine);
}

}  // namespace deflake::runners::go
