#include <algorithm>
#include <map>

#include "client/adapters/adapter.hpp"
#include "model/trackers/outbox.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

bool takes_value(std::string_view flag) {
  while (flag.starts_with('-')) flag.remove_prefix(1);
  consume(flag, "test.");
  return is_among(flag, {"C",
                         "asmflags",
                         "bench",
                         "benchtime",
                         "blockprofile",
                         "blockprofilerate",
                         "buildmode",
                         "compiler",
                         "count",
                         "covermode",
                         "coverpkg",
                         "coverprofile",
                         "cpu",
                         "cpuprofile",
                         "exec",
                         "fuzz",
                         "fuzzminimizetime",
                         "fuzztime",
                         "gccgoflags",
                         "gcflags",
                         "installsuffix",
                         "ldflags",
                         "list",
                         "memprofile",
                         "memprofilerate",
                         "mod",
                         "modfile",
                         "mutexprofile",
                         "mutexprofilefraction",
                         "o",
                         "outputdir",
                         "overlay",
                         "p",
                         "parallel",
                         "pgo",
                         "pkgdir",
                         "run",
                         "shuffle",
                         "skip",
                         "tags",
                         "timeout",
                         "toolexec",
                         "trace",
                         "vet"});
}

// `go test` up to its packages, the packages, and what is for the test binary alone.
struct GoCommand {
  Words front;
  Words packages;
  Words back;
  Words for_listing;  // The flags that change which packages there are.

  Launch with(const Words& flags, const Words& chosen) const {
    Launch launch{front};
    for (const auto* part : {&flags, &chosen, &back})
      launch.words.insert(launch.words.end(), part->begin(), part->end());
    return launch;
  }
};

GoCommand split_command(const Words& words, std::size_t first) {
  GoCommand command{{words.begin(), words.begin() + static_cast<std::ptrdiff_t>(first)}};
  for (auto word = words.begin() + static_cast<std::ptrdiff_t>(first); word != words.end(); ++word) {
    const auto name = word->substr(0, word->find('='));
    if (is_among(name, {"-args", "--args", "--"})) {
      command.back.insert(command.back.end(), word, words.end());
      break;
    }
    if (!word->starts_with('-') && command.back.empty()) {
      command.packages.push_back(*word);
      continue;
    }
    // Flags after the packages may be the test binary's own, which must stay there.
    const auto end = word + (*word == name && takes_value(name) && word + 1 != words.end() ? 2 : 1);
    auto& flags = command.packages.empty() ? command.front : command.back;
    flags.insert(flags.end(), word, end);
    if (is_among(name, {"-C", "-tags", "-mod", "-modfile"}))
      command.for_listing.insert(command.for_listing.end(), word, end);
    word = end - 1;
  }
  return command;
}

Result<Words> list_packages(const GoCommand& command, std::size_t first) {
  Words words{command.front.begin(), command.front.begin() + static_cast<std::ptrdiff_t>(first) - 1};
  words.emplace_back("list");
  for (const auto* part : {&command.for_listing, &command.packages})
    words.insert(words.end(), part->begin(), part->end());
  const auto output = output_of(words);
  if (!output) return fail(Errc::invalid, "`go list` cannot name the command's packages");
  const auto names = split(*output, "\n");
  return Words{names.begin(), names.end()};
}

}  // namespace

// A pattern applies to every package named, so a package with tests to select gets a process of its own.
Result<Plan> plan_go(const Task& task) {
  const auto& selection = task.selection;
  Editor editor{task};
  auto& plan = editor.plan;
  const bool has_json = std::ranges::count(task.words, "-json") + std::ranges::count(task.words, "--json") > 0;
  if (task.add_report) {
    plan.go_events = "go-test.jsonl";
    plan.translate = !has_json;
  }
  const auto own_flags = variable("GOFLAGS");
  const auto flags_added = join_present(
      {own_flags, contains(own_flags, "failfast") ? "-failfast=false" : "", plan.translate ? "-json" : ""}, " ");
  if (flags_added != own_flags) editor.set("GOFLAGS", flags_added);
  if (!selection.is_only() && !selection.is_except()) return editor.finish();
  if (task.runner_word == unseen)
    return fail(Errc::invalid, "to select Go tests, the command must be `go test` itself");
  const auto own_skips = selection.is_only() ? Words{} : editor.take({"-skip", "--skip"});
  if (selection.is_only()) editor.take({"-run", "--run", "-count", "--count", "-coverprofile"});
  const auto command = split_command(editor.launch.words, task.runner_word + 1);
  const auto packages = list_packages(command, task.runner_word + 1);
  if (!packages) return fail(packages.error());

  std::map<std::string, std::vector<Test>> by_package;
  for (const auto& test : selection.tests) by_package[test.suite].push_back(test);
  Words others;
  for (const auto& package : *packages) {
    if (!by_package.contains(package)) {
      others.push_back(package);
      continue;
    }
    auto pattern = selection_of(Runner::go, by_package[package]);
    if (!own_skips.empty()) pattern += "|" + own_skips.back();
    if (const auto fits = check_argument_size(Runner::go, pattern); !fits) return fail(fits.error());
    const auto flags = selection.is_only() ? Words{"-run", pattern, fmt::format("-count={}", selection.repeat)}
                                           : Words{"-skip", pattern};
    plan.launches.push_back(command.with(flags, {package}));
  }
  if (selection.is_except() && !others.empty()) {
    plan.launches.push_back(command.with(own_skips.empty() ? Words{} : Words{"-skip", own_skips.back()}, others));
  }
  for (auto& launch : plan.launches) launch.environment = editor.launch.environment;
  return plan;
}

}  // namespace deflake::cli
