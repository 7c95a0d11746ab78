#include "model/runs/subtests.hpp"
#include "runners/editor.hpp"
#include "runners/filters.hpp"
#include "runners/go/events.hpp"

namespace deflake::runners::go {
namespace {

// Go splits a pattern at each slash, and matches the levels apart.
std::string levels_of(const Test& test) { return "^" + replace_all(regex_literal(test.name), "/", "$/^") + "$"; }

// A parent fails along with its subtest, and skipping it would take its other subtests too.
std::vector<Test> without_parents(std::vector<Test> tests) {
  std::set<std::pair<std::string, std::string>> parents;
  for (const auto& test : tests) add_parents(parents, test);
  std::erase_if(tests, [&](const Test& test) { return parents.contains({test.suite, test.name}); });
  return tests;
}

Result<std::string> skip_list(std::span<const Test> tests) {
  const auto pattern = join_tests(without_parents(plainly_named(tests)), levels_of, "|");
  return as_argument("go", pattern.empty() ? "^$" : pattern);
}

// The flags that apply: those of GOFLAGS, which `go env -w` may have stored, and then the command's.
class Flags {
 public:
  explicit Flags(const Task& task) {
    auto query = task.runner_word == unseen ? Words{"go"} : parts_of({task.words}, task.runner_word).launcher;
    query.insert(query.end(), {"env", "GOFLAGS"});
    standing_ = task.machine.output_of(query).value_or(task.machine.variable("GOFLAGS"));
    for (const auto word : split(standing_, " \t")) words_.emplace_back(word);
    const auto own = std::span{task.words}.subspan(task.runner_word == unseen ? 0 : task.runner_word);
    words_.insert(words_.end(), own.begin(), own.end());
  }

  const std::string& standing() const { return standing_; }
  std::string value(std::string_view name) const { return flag_in(words_, name).value_or(""); }
  bool is_on(std::string_view name) const { return !is_among(to_lower(value(name)), {"", "0", "f", "false"}); }

  // Where a flag such as -coverprofile puts its file, or "".
  std::string file(std::string_view name) const {
    return value(name).empty() ? "" : (std::filesystem::path{value("C")} / value("outputdir") / value(name)).string();
  }

 private:
  std::string standing_;
  Words words_;
};

// Only GOFLAGS gets through a script to any `go`. One that it takes from the PATH gets a flag instead, and the user's
// own GOFLAGS: tests may run `go` themselves, and `go list` also has a -json.
void ask_script_for_events(Editor& command, const Flags& flags) {
  const auto ours = join_present({flags.standing(), "-json=true"}, " ");
  const auto own = command.variable("GOFLAGS");
  command.set("GOFLAGS", ours);
  command.intercept("go", fmt::format(R"(case $1:$GOFLAGS in
run:* | tool:*) ;;
*:{}) {} ;;
*-json=true*) GOFLAGS=${{GOFLAGS%%-json=true*}}${{GOFLAGS#*-json=true}} ;;
esac
case $1:$2 in
test:-C) folder=$3 && shift 3 && set -- test -C "$folder" -json "$@" ;;
test:-C=*) folder=$2 && shift 2 && set -- test "$folder" -json "$@" ;;
test:*) shift && set -- test -json "$@" ;;
esac)",
                                      shell_word(ours), own.empty() ? "unset GOFLAGS" : "GOFLAGS=" + shell_word(own)));
}

void add_first(const Task& task, Editor& command, const std::string& flag) {
  auto& words = command.launch.words;
  auto place = words.begin() + static_cast<std::ptrdiff_t>(task.runner_word) + 1;
  if (place != words.end() && place->starts_with("-C"))  // It must come first.
    place += *place == "-C" && place + 1 != words.end() ? 2 : 1;
  words.insert(place, flag);
}

void ask_for_events(const Task& task, Editor& command, const Flags& flags) {
  command.plan.output_report = "go-test.jsonl";
  if (task.runner_word == unseen) command.plan.reports_in = launches_in;
  if (flags.is_on("json")) return;
  command.plan.show_line = text_of_event;
  if (task.runner_word == unseen) return ask_script_for_events(command, flags);
  add_first(task, command, "-json");
}

// Go would overwrite the profile at each launch. So each writes a part of it.
void join_profiles(const Task& task, const std::string& profile, const Parts& parts, Plan& plan) {
  auto& files = plan.joined[profile];
  for (auto& launch : plan.launches) {
    files.push_back(fmt::format("{}/cover-{}", task.scratch, files.size()));
    launch.words.insert(launch.words.begin() + std::ssize(parts.front.words), "-coverprofile=" + files.back());
  }
}

using Patterns = std::map<std::string, Words>;  // The packages to which each applies.

Patterns patterns_of(const Selection& selection, std::string_view packages, const std::string& own_skip) {
  std::map<std::string_view, std::vector<Test>> by_package;
  const auto tests = selection.is_only() ? selection.tests : without_parents(selection.tests);
  for (const auto& test : tests) by_package[test.suite].push_back(test);
  Patterns patterns;
  for (const auto package : split(packages, "\n")) {
    const auto chosen = join_tests(by_package[package], levels_of, "|");
    if (selection.is_except()) patterns[join_present({chosen, own_skip}, "|")].emplace_back(package);
    if (selection.is_only() && !chosen.empty()) patterns[chosen].emplace_back(package);
  }
  return patterns;
}

// A pattern applies to every package named, so each pattern gets a process of its own.
Result<Plan> select_by_package(const Task& task, Editor& command, const Flags& flags) {
  const auto& selection = task.selection;
  command.take({"-coverprofile", "--coverprofile"});
  if (selection.is_except()) command.take({"-skip", "--skip", "-test.skip"});
  if (selection.is_only()) command.take({"-run", "--run", "-test.run", "-count", "--count", "-bench", "-fuzz"});
  if (selection.in_order) command.take({"-shuffle", "--shuffle", "-test.shuffle"});
  const auto parts = parts_of(command.launch, task.runner_word);
  const auto packages = task.machine.output_of(parts.listing({}, parts.packages));
  if (!packages) return fail(Errc::invalid, "`go list` cannot name the command's packages");

  auto& launches = command.plan.launches;
  for (const auto& [pattern, chosen] : patterns_of(selection, *packages, flags.value("skip"))) {
    if (const auto fits = as_argument("go", pattern); !fits) return fail(fits.error());
    auto added = selection.is_only() ? Words{"-run", pattern, fmt::format("-count={}", selection.repeat)}
                                     : Words{"-skip", pattern};
    if (pattern.empty()) added.clear();
    // It shuffles all of a package's tests and then filters them, so a seed keeps their order whichever are chosen.
    if (const auto seed = selection.seed(SeedKind::order); selection.in_order && (seed || flags.is_on("shuffle")))
      added.push_back("-shuffle=" + (seed ? std::to_string(*seed) : "off"));
    // One package may have been named by its files.
    launches.push_back(parts.with(added, contains(*packages, "\n") ? chosen : parts.packages));
  }
  if (const auto profile = flags.file("coverprofile"); selection.is_except() && !profile.empty())
    join_profiles(task, profile, parts, command.plan);
  return command.plan;
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  const Flags flags{task};
  const bool is_seen = task.runner_word != unseen;
  // Benchmarks and fuzzing wait for the tests to pass.
  command.plan.account = {.finished = true, .other_checks = flags.is_on("bench") || flags.is_on("fuzz")};
  command.plan.read_line =
      FailureReader{flags.is_on("failfast"),
                    is_seen ? std::optional{parts_of(command.launch, task.runner_word)} : std::nullopt, &task.machine};
  for (const auto* name : {"coverprofile", "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"})
    command.plan.outputs.push_back(flags.file(name));
  if (task.add_report) ask_for_events(task, command, flags);
  if (task.is_repeat && is_seen && task.selection.is_all() && flags.value("count").empty())
    add_first(task, command, "-count=1");
  if (task.selection.is_all()) return command.finish();
  if (!is_seen) return fail(Errc::invalid, "to select Go tests, the command must be `go test` itself");
  return select_by_package(task, command, flags);
}

}  // namespace

Runner runner() {
  return {.name = "go",
          .programs = {"go test"},
          .producers = {"go test", "gotestsum"},
          .runtime = {"go", "go", "version", R"(go(\d+\.\d+))"},
          .repeats = true,
          .abilities = {.isolates_suites = true, .shuffles = 10},
          .takes_faketime = false,
          .plan = plan,
          .skip_list = skip_list,
          .usual_command = {"go", "test", "./..."},
          .claims = [](const Test& test) { return test.file.ends_with(".go"); }};
}

}  // namespace deflake::runners::go
