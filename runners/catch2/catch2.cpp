#include "runners/catch2/xml_report.hpp"
#include "runners/filters.hpp"
#include "runners/test_programs.hpp"
#include "util/regex.hpp"

namespace deflake::runners::catch2 {
namespace {

Words signs_of_version_3() { return {std::string{"is a Catch"}.append("2 v"), std::string{"libCatch"}.append("2.")}; }

bool is_program(const std::string& word, const Machine& machine) {
  auto signs = signs_of_version_3();
  signs.push_back(std::string{"is a Catch"}.append(" v"));
  return is_test_program(word, machine, signs);
}

bool takes_value(std::string_view option) {
  return is_among(option, {"-r",
                           "--reporter",
                           "-o",
                           "--out",
                           "-n",
                           "--name",
                           "-x",
                           "--abortx",
                           "-w",
                           "--warn",
                           "-d",
                           "--durations",
                           "-D",
                           "--min-duration",
                           "-f",
                           "--input-file",
                           "-c",
                           "--section",
                           "-v",
                           "--verbosity",
                           "-g",
                           "--generator-index",
                           "-p",
                           "--path-filter",
                           "--order",
                           "--rng-seed",
                           "--use-colour",
                           "--colour-mode",
                           "--wait-for-keypress",
                           "--shard-count",
                           "--shard-index"}) ||
         (option.starts_with("--benchmark-") && !contains(option, "=") && !contains(option, "no-analysis"));
}

std::string spec_of(const Test& test) { return '"' + escaped(test.name, R"(\,[]"*~)") + '"'; }

// Even an escaped star is a wildcard at either end of a name, and so such a test cannot be left out by itself.
std::string exclusion_of(const Test& test) {
  return test.name.starts_with('*') || test.name.ends_with('*') ? "" : "~" + spec_of(test);
}

// Commas part alternatives, and each of those must exclude the tests. That comes first, since a name runs on to a
// comma.
Words excluding(const Words& own, const std::string& exclusions) {
  static const RE2 comma{R"(((?:^|[^\\])(?:\\\\)*),+([^,]))"};
  // Without any spec, hidden tests do not run.
  Words specs{own.empty() ? "~[.] " + exclusions : exclusions};
  for (const auto& spec : own)
    RE2::GlobalReplace(&specs.emplace_back(spec), comma, fmt::format("\\1,{} \\2", escaped(exclusions, "\\")));
  return specs;
}

Result<void> select_tests(const Task& task, Editor& command) {
  const auto& selection = task.selection;
  const bool has_file = has_option(task.words, {"-f", "--input-file"});
  if (selection.is_except() && has_file) return fail(Errc::invalid, "tests that a file names cannot be left out");
  if (selection.leaves_out_excused() && (task.runner_word == unseen || has_option(task.words, {"--shard-count"})))
    return fail(Errc::invalid, "leaving tests out would change which others run");
  const auto own = command.take_arguments(takes_value);
  const auto specs = selection.is_only()
                         ? Words{join_tests(selection.tests, spec_of, ",")}
                         : excluding(own, join_tests(plainly_named(selection.tests), exclusion_of, " "));
  if (const auto fits = as_argument("Catch2", join(specs, " ")); !fits) return fail(fits.error());
  if (selection.is_only()) {
    command.take({"-f", "--input-file", "-x", "--abortx", "--shard-count", "--shard-index"});
    command.drop({"-a", "--abort"});
  }
  if (selection.in_order) {
    // A seed keeps the tests' order, whichever of them are chosen.
    const auto seed = selection.seed(SeedKind::order);
    command.take({"--order"});
    if (seed) command.take({"--rng-seed"});
    command.add(seed ? Words{"--order", "rand", "--rng-seed", std::to_string(*seed)} : Words{"--order", "decl"});
  }
  command.add(specs);
  return {};
}

// Version 2 has room for one reporter.
Result<void> ask_for_report(const Task& task, Editor& command) {
  if (task.runner_word != unseen && task.machine.holds_any(task.words[task.runner_word], signs_of_version_3())) {
    const auto own = Editor{command}.take({"-r", "--reporter"});
    if (own.empty()) command.add({"--reporter", "console"});
    for (const auto& reporter : own) {
      const auto at = reporter.find("::out=");
      if (at != std::string::npos)
        command.plan.outputs.push_back(reporter.substr(at + 6, reporter.find("::", at + 6) - at - 6));
    }
    command.plan.outputs.push_back(command.value_of({"-o", "--out"}));
    command.add({"--reporter", "xml::out=" + command.report("catch2.xml")});
    return {};
  }
  const auto reporter = command.value_of({"-r", "--reporter"});
  if (const auto file = command.value_of({"-o", "--out"}); !file.empty()) {
    if (reporter == "xml") return void(command.plan.reports.push_back(file)), Result<void>{};
    return fail(Errc::invalid,
                "Catch2 2 writes one report, and the client needs that to be `-r xml`. Or name yours with --report");
  }
  command.take({"-r", "--reporter"});
  command.add({"--reporter", "xml", "--out", command.report("catch2.xml")});
  if (!has_option(task.words, {"-d", "--durations"})) command.add({"--durations", "yes"});
  command.plan.shows_failures = true;
  return {};
}

Result<Plan> plan(const Task& task) {
  Editor command{task};
  if (const auto done = task.selection.is_all() ? Result<void>{} : select_tests(task, command); !done)
    return fail(done.error());
  if (const auto done = ask_for_report(task, command); !done) return fail(done.error());
  command.plan.account.finished = !has_option(command.launch.words, {"-a", "--abort", "-x", "--abortx"});
  command.plan.account.other_checks =
      true;  // Nothing shows whether its `main` is the project's, which may fail as tests do.
  command.plan.amend_report = [order = command.value_of({"--order"})](const std::string& xml, Account& account) {
    return native_report_of(xml, order, account);
  };
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "catch2",
          .is_program = is_program,
          .is_built_apart = true,
          .needs_our_report = true,
          .abilities = {.shuffles = 10},
          .plan = plan,
          .usual_command = {"./TEST_BINARY"}};
}

}  // namespace deflake::runners::catch2
