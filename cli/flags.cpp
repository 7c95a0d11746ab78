#include "cli/flags.hpp"

#include "runners/table.hpp"

namespace deflake::cli {
namespace {

struct RunFlag {
  const char* name;
  const char* help;
};

constexpr auto run_flags = std::to_array<RunFlag>({
    {"commit", "The code that is tested"},
    {"platform", "The unit of disabling. Default: the operating system"},
    {"variant", "A configuration within the platform. Default: the runtime's version; '' for none"},
    {"branch", "Outside CI, a run is on trunk only if this says so"},
    {"pr", "The pull request's number"},
    {"head", "The pull request's own commit, where a merge of it is tested"},
    {"base", "The trunk commit that the change rests on"},
    {"parents", "On trunk, the commit's first parent, that one's, and so on"},
    {"target", "The branch that the change would merge into. Default: trunk"},
    {"folder", "Where in the repository the tests run. Namesakes in two folders are two tests"},
    {"fixes", "Issues that this change claims to fix: 12,34"},
    {"merged_pr", "On trunk, the pull request that this commit merged"},
    {"job", "The CI job's name"},
    {"shard", "Such as 3/40"},
    {"ci_run", "The pipeline's id"},
    {"attempt", "The job's attempt"},
    {"log_url", "The job's log"},
    {"time", "When the tests ran. Default: now"},
    {"repeat", help_for_repeat},
    {"list_version", "The version of the disable list that the job used"},
    {"list_mode", "Whether the job meant to mute or skip listed tests"},
});

Command::Setter setter_of(Parameters& run, const std::string& name) {
  return [&run, name](const std::string& value) { run[name] = value; };
}

}  // namespace

void add_server_flags(Command& command, client::Options& options) {
  for (auto flag :
       {command.setting("--server", &options.server, "Default: http://127.0.0.1:8080").type("URL"),
        command.setting("--project", &options.project, "Default: the repository's name").type("NAME"),
        command.setting("--token", &options.token, "Prefer the variable: flags show in process lists").type("TOKEN"),
        command.setting("--cacert", &options.cacert, "Certificates to trust, in PEM").type("FILE"),
        command.setting("--timeout", &options.timeout, "Seconds until the server counts as down. Default: 10")
            .type("S")
            .between_reals(0.1, 86400),
        command.setting("--cache-dir", &options.cache_dir, "Default: ~/.cache/deflake").type("FOLDER")}) {
    flag.group("Server");
  }
}

void add_test_command_flags(Command& command, client::CommandOptions& options) {
  options.words = command.after_dashes();
  command.option("--report", &options.reports, "A report that the command writes: a path, folder or glob. Repeatable")
      .type("PATH")
      .repeatable();
  command
      .setting("--runner", &options.runner,
               fmt::format("If the command does not show it: {} or none", runners::names()))
      .type("NAME");
}

void add_test_argument(Command& command, client::TypedTest& test, bool required) {
  command.option("TEST,--test", &test.text, "A name, SUITE::NAME, a node id, or #N or KEY-N for an issue")
      .required(required);
  command.option("--suite", &test.suite, "The test's suite");
}

void add_known_test(Command& command, client::TypedTest& test, bool required) {
  add_test_argument(command, test, required);
  command.option("--folder", &test.folder, "The test's folder, where it has namesakes in others");
}

void add_budget_flag(Command& command, Budget& budget) {
  command.setting("--budget", &budget.minutes, "Minutes to spend at most. Default: 30")
      .type("MINUTES")
      .between_reals(0.001, 1e5);
}

void add_reports_argument(Command& command, Words& reports) {
  command.option("REPORT", &reports, "Paths, folders, globs, or - for standard input").required();
}

Flag add_parameter(Command& command, Parameters& run, const std::string& name, const std::string& help) {
  return command.setting("--" + replace_all(name, "_", "-"), setter_of(run, name), help);
}

void add_run_parameters(Command& command, Parameters& run) {
  const std::string group = "The run (found from CI or git unless given)";
  for (const auto& [name, help] : run_flags) add_parameter(command, run, name, help).group(group);
  command.flag("--partial", setter_of(run, "partial"), "Tests were selected, so few or none is normal").group(group);
  command.flag("--isolated", setter_of(run, "isolated"), "Listed tests ran by themselves").group(group);
}

void add_ask_flags(Command& command, AskOptions& options) {
  command.flag("--json", options.json, "Print JSON");
  add_server_flags(command, options.server);
}

}  // namespace deflake::cli
