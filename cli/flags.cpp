#include "cli/flags.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "model/projects/access.hpp"
#include "runners/selection.hpp"
#include "util/text.hpp"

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
    {"fixes", "Issues that this change claims to fix: 12,34"},
    {"merged_pr", "On trunk, the pull request that this commit merged"},
    {"job", "The CI job's name"},
    {"shard", "Such as 3/40"},
    {"ci_run", "The pipeline's id"},
    {"attempt", "The job's attempt"},
    {"log_url", "The job's log"},
    {"time", "When the tests ran. Default: now"},
    {"repeat", "The N of pytest-repeat's --count N"},
    {"list_version", "The version of the disable list that the job used"},
    {"list_mode", "Whether the job meant to mute or skip listed tests"},
});

class Command {
 public:
  Command(CLI::App& app, Options& options) : app_{app}, options_{options} {
    // Commands share their options, and CLI11 reads the variables of every command, chosen or not.
    app.preparse_callback([variables = variables_](std::size_t /*arguments*/) {
      for (auto* option : *variables) option->envname(variable_for(option->get_lnames().front()));
    });
  }

  template <class T>
  CLI::Option* option(const std::string& name, T& target, const std::string& help, const std::string& type) {
    return variables_->emplace_back(app_.add_option("--" + name, target, help)->type_name(type));
  }

  Command& flag(const std::string& name, bool& target, const std::string& help) {
    app_.add_flag("--" + name, target, help);
    return *this;
  }

  Command& connection() {
    for (auto* added : {option("server", options_.server, "Default: http://127.0.0.1:8080", "URL"),
                        option("project", options_.project, "Default: the repository's name", "NAME"),
                        option("token", options_.token, "Prefer the variable: flags show in process lists", "TOKEN"),
                        option("cacert", options_.cacert, "Certificates to trust, in PEM", "FILE"),
                        option("timeout", options_.timeout, "Seconds until the server counts as down. Default: 10", "S")
                            ->check(CLI::Range(0.1, 86400.0).description("")),
                        option("cache-dir", options_.cache_dir, "Default: ~/.cache/deflake", "FOLDER")}) {
      added->group("Server");
    }
    return *this;
  }

  Command& parameter(const std::string& name, const std::string& help, const std::string& group = "Options") {
    const auto dashed = replace_all(name, "_", "-");
    const auto set = [&run = options_.run, name](const std::string& value) { run[name] = value; };
    variables_->push_back(app_.add_option_function<std::string>("--" + dashed, set, help)->group(group));
    return *this;
  }

  Command& run_parameters() {
    const std::string group = "The run (found from CI or git unless given)";
    for (const auto& [name, help] : run_flags) parameter(name, help, group);
    for (const auto& [name, help] : {RunFlag{"partial", "Tests were selected, so few or none is normal"},
                                     RunFlag{"isolated", "Listed tests ran by themselves"}}) {
      const auto set = [&run = options_.run, key = name](std::int64_t on) { run[key] = on > 0 ? "true" : "false"; };
      app_.add_flag_function(fmt::format("--{}", name), set, help)->group(group);
    }
    return *this;
  }

  Command& command() {
    app_.add_option("--report", options_.reports,
                    "A report that the command writes: a path, folder or glob. Repeatable")
        ->type_name("PATH")
        ->allow_extra_args(false);
    option("runner", options_.runner,
           fmt::format("If the command does not show it: {} or none", join(names_of(Runner{}), ", ")), "NAME");
    return *this;
  }

  Command& reports() {
    app_.add_option("REPORT", options_.reports, "Paths, folders, globs, or - for standard input")->required();
    return *this;
  }

  Command& test(bool required = true) {
    app_.add_option("TEST", options_.test, "A name, SUITE::NAME, a node id, or #N for an entry")->required(required);
    app_.add_option_function<std::string>(
        "--suite", [&suite = options_.suite](const std::string& value) { suite = value; }, "The test's suite");
    return *this;
  }

  Command& json() { return flag("json", options_.json, "Print JSON"); }

  Command& budget() {
    option("budget", options_.budget_minutes, "Minutes to spend at most. Default: 30", "MINUTES")
        ->check(CLI::Range(0.001, 1e5).description(""));
    return *this;
  }

  Command& number(const std::string& name, std::optional<std::int64_t>& target, const std::string& help) {
    app_.add_option_function<std::int64_t>(
            "--" + name, [&target](std::int64_t value) { target = value; }, help)
        ->check(CLI::NonNegativeNumber.description(""));
    return *this;
  }

  CLI::App* operator->() { return &app_; }

 private:
  CLI::App& app_;
  Options& options_;
  std::shared_ptr<std::vector<CLI::Option*>> variables_ = std::make_shared<std::vector<CLI::Option*>>();
};

}  // namespace

std::string variable_for(std::string flag) {
  for (auto& c : flag) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return "DEFLAKE_" + flag;
}

void add_client_commands(CLI::App& app, Options& o, Action& action) {
  auto* parent = &app;
  const auto add = [&](const char* name, Result<int> (*work)(const Options&), const char* help, const char* footer) {
    auto* command = parent->add_subcommand(name, help)->footer(footer);
    command->callback([&o, &action, work] { action = [&o, work] { return work(o); }; });
    return Command{*command, o};
  };
  const auto range = [](std::int64_t low, std::int64_t high) { return CLI::Range(low, high).description(""); };

  auto runs =
      add("run", run, "Run tests, upload their results, and fail only for failures that are not excused",
          "Example: deflake run --retries 2 -- pytest tests/\n"
          "Exits 0 exactly when the verdict is ok; else with the command's own code, or 1. 2 is a usage error.");
  runs.command().flag("skip-disabled", o.skip_disabled, "Skip listed tests, instead of running and excusing them");
  runs.option("retries", o.retries, "Rerun what failed up to N times, and settle what is in doubt", "N")
      ->check(range(0, 100));
  runs.connection().run_parameters();

  add("upload", upload, "Upload reports as one run",
      "Example: deflake upload --exit-code $? 'reports/**/*.xml'\n"
      "Exits 0 when the run is stored, or kept for `deflake flush`; 1 when it is refused.")
      .reports()
      .parameter("exit_code", "The runner's. Send it: many crashes leave a report that looks green")
      .flag("gate", o.gate, "Exit 1 unless the verdict is ok")
      .json()
      .connection()
      .run_parameters();
  add("flush", flush, "Send the uploads that were kept while the server was down", "Exits 1 if any is left.")
      .connection();
  add("rerun-disabled", rerun_disabled, "Repeat listed tests as often as their release needs",
      "Example: deflake rerun-disabled --budget 20 -- pytest\nFailing tests do not fail it; a crash does.")
      .command()
      .budget()
      .connection()
      .run_parameters();
  add("prove", prove, "Repeat one listed test on its fix's branch, so that it is released on merging",
      "Example: deflake prove test_login -- pytest\nExits 0 only if it passed often enough.")
      .test()
      .command()
      .budget()
      .connection()
      .run_parameters();

  auto stresses = add("stress", stress, "Repeat a command, and give each test's failure rate. Needs no server",
                      "Example: deflake stress --count 300 --jobs 8 -- pytest -k login\nExits 1 if anything failed.");
  stresses.command().json().parameter("repeat", "The N of pytest-repeat's --count N");
  stresses->add_option("--count", o.count, "How many times. Default: 100")->check(range(1, 1'000'000));
  stresses->add_option("-j,--jobs", o.jobs, "How many at once. Default: 1")->check(range(1, 256));
  add("check", check, "Show how reports are read, and which tests are flaky among them. Needs no server",
      "Exits 1 if a report cannot be read, or --max-failures is not met.")
      .reports()
      .flag("compare", o.compare, "Show each REPORT as a column, per test file")
      .number("max-failures", o.max_failures, "Fail if more tests than this failed, or there is a problem")
      .parameter("repeat", "The N of pytest-repeat's --count N")
      .json();

  add("list", list, "Show the disable list", "").parameter("platform", "Only this platform's").json().connection();
  add("why", why, "Show why a test is disabled, and its recent flakes", "").test().json().connection();
  auto disables = add("disable", disable, "Disable a test by hand",
                      "Example: deflake disable test_login --platform rocm --until 7d");
  disables.test(false)
      .flag("pattern", o.pattern, "TEST, --suite and --file are globs")
      .number("issue", o.issue, "Its issue's number");
  disables->add_option("--file", o.file, "With --pattern, the tests' file");
  disables->add_option("--platform", o.platforms, "Repeatable. Default: all")->allow_extra_args(false)->delimiter(',');
  disables->add_option("--reason", o.reason, "Why");
  disables->add_option("--until", o.until, "A time, or a span such as 7d or 12h");
  disables.json().connection();
  auto enables = add("enable", enable, "Take a test off the disable list", "");
  enables.test()
      ->add_option("--platform", o.platforms, "Repeatable. Default: all")
      ->allow_extra_args(false)
      ->delimiter(',');
  enables->add_option("--reason", o.reason, "Why");
  enables.json().connection();

  auto merges = add("merge", merge, "Give a renamed test's history and quarantine to its successor",
                    "Example: deflake merge test_log_in test_login");
  merges.test()->add_option("SUCCESSOR", o.successor, "The test under its new name")->required();
  merges.json().connection();

  auto owns = add("owners", upload_owners, "Upload the CODEOWNERS file, which gives tests their owners",
                  "Run it in a job on trunk.");
  owns->add_option("FILE", o.file, "Default: where GitHub and GitLab look");
  owns->add_option("--root", o.root, "The repository's folder from which the paths in reports start")
      ->type_name("FOLDER");
  owns.json().connection();

  parent = app.add_subcommand("token", "Create, list and revoke tokens")->require_subcommand(1);
  const auto* const as_admin = "Needs an admin's token, in DEFLAKE_TOKEN or DEFLAKE_ADMIN_TOKEN.";
  auto creates = add("create", create_token, "Print a new token, which is shown only this once", as_admin);
  creates->add_option("NAME,--name", o.token_name, "Who holds it, as the decision log will say")->required();
  creates->add_option("--role", o.role, join(names_of(Role{}), ", "))->required();
  creates.flag("all-projects", o.all_projects, "In place of --project").json().connection();
  add("list", list_tokens, "Show the tokens, without their secrets", as_admin).json().connection();
  auto revokes = add("revoke", revoke_token, "Revoke a token at once", as_admin);
  revokes->add_option("ID", o.token_id, "As `deflake token list` shows it")->required();
  revokes.json().connection();
}

}  // namespace deflake::cli
