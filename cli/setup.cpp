#include "cli/flags.hpp"
#include "cli/printing.hpp"
#include "client/machine.hpp"
#include "client/setup/checks.hpp"
#include "client/setup/pipelines.hpp"

namespace deflake::cli {
namespace {

// Returns whether all that is vital is there.
bool show_checks(const std::vector<client::Check>& checks) {
  for (const auto& [what, found, remedy, is_vital] : checks) {
    const auto colour = is_vital ? Colour::red : Colour::yellow;
    say(fmt::format("{:8}{}: {}", remedy.empty() ? "ok" : "missing", what, found),
        remedy.empty() ? Colour::none : colour);
    if (!remedy.empty()) say(fmt::format("{:10}{}", "", remedy));
  }
  return std::ranges::none_of(checks, &client::Check::is_vital);
}

struct DoctorOptions {
  client::CommandOptions command;
  client::Options server;
  Parameters run;
};

Result<int> examine_job(const DoctorOptions& options) {
  const auto command = client::TestCommand::from(options.command);
  auto run = client::describe_run(options.run, [&] { return command ? command->runtime() : ""; });
  if (!run) return fail(run.error());
  for (const std::string name :
       {"commit", "base", "branch", "pr", "head", "target", "platform", "variant", "job", "shard", "folder"})
    say(fmt::format("{:10}{}", name, run->contains(name) ? run->at(name) : "-"));
  const auto* const runner = command ? command->runner() : nullptr;
  say(fmt::format("{:10}{}{}", "runner", runner == nullptr ? "-" : runner->name,
                  runner != nullptr && command->is_behind_script() ? ", behind " + options.command.words.front() : ""));
  say("");
  const auto server = client::check_server(options.server, *run);
  auto checks = server.checks;
  if (!command && !options.command.words.empty())
    checks.push_back({"Runner", "none is recognised", command.error().detail, true});
  std::ranges::move(client::check_job(*run, command ? &*command : nullptr, server, options.server),
                    std::back_inserter(checks));
  return exit_code(show_checks(checks));
}

struct InitOptions {
  Words command;
  client::Options server;
  bool write = false;
};

client::Check check_trunk(const std::string& trunk, const client::ServerChecks& server) {
  if (server.settings.value_or(Settings{}).is_trunk(trunk)) return {"Trunk", trunk};
  return {"Trunk", fmt::format("{} is not among the project's trunk_branches", trunk),
          "If it is trunk, run: deflake settings trunk_branches=" + shell_word(trunk)};
}

// What origin calls its default, or else a branch with a usual name, or this one.
std::string trunk_of(const client::Checkout& checkout) {
  if (auto name = checkout.default_branch(); !name.empty()) return name;
  for (const auto& name : Settings{}.trunk_branches) {
    if (!checkout.resolve(name).empty() || !checkout.resolve("origin/" + name).empty()) return name;
  }
  return checkout.branch().empty() ? "main" : checkout.branch();
}

client::Check check_runners(const std::vector<client::FoundCommand>& commands) {
  std::set<std::string> names;
  for (const auto& [words, runner] : commands) {
    names.insert(fmt::format("{} (`{}`)", runner == nullptr ? "one that needs --report or --runner" : runner->name,
                             shorten(join(words, " "), 60)));
  }
  if (names.empty())
    return {"Runners", "none is found", "Name the test command, as in: deflake init -- ./run-tests", true};
  return {"Runners", join(names, ", ")};
}

client::Check check_pipeline(const client::PipelineChange& change) {
  if (change.has_deflake) return {"CI", fmt::format("{}, which runs deflake already", change.system)};
  if (!change.files.empty()) return {"CI", std::string{change.system}};
  return {"CI",
          change.system.empty() ? "no pipeline is found"
                                : fmt::format("{}, but no step of it has a test command to change", change.system),
          "Add the lines below by hand, or name its command after --"};
}

void show_lines_to_add(const client::Setup& setup, const Words& command) {
  const auto ending = fmt::format(" --server {}{} -- {}", setup.server, setup.flags, shell_command(command));
  for (const auto& line : {std::string{}, fmt::format("  curl -fsS {}/install.sh | sh", setup.server),
                           "  deflake run --retries 2" + ending, fmt::format("and each night on {}:", setup.trunk),
                           "  deflake rerun-disabled" + ending})
    say(line);
}

Result<int> set_up(const InitOptions& options) {
  const client::Checkout checkout;
  if (!checkout.root().empty()) std::filesystem::current_path(checkout.root());
  const auto server = client::check_server(options.server, {{"commit", "0"}});
  const client::Setup setup{client::Connection{options.server, ""}.server(),
                            options.server.project.empty() ? "" : " --project " + shell_word(options.server.project),
                            trunk_of(checkout), options.command};
  const auto change = client::change_pipelines(setup, client::this_machine());
  auto commands = change.commands;
  if (commands.empty() && !options.command.empty())
    commands = {{options.command, client::runner_of_step(options.command, client::this_machine())}};
  if (commands.empty()) commands = client::survey_repository(client::this_machine());
  auto checks = server.checks;
  checks.push_back(check_trunk(setup.trunk, server));
  if (!change.has_deflake) checks.push_back(check_runners(commands));
  checks.push_back(check_pipeline(change));
  const bool is_ready = show_checks(checks);
  if (change.files.empty()) {
    if (!change.has_deflake && !commands.empty()) show_lines_to_add(setup, commands.front().words);
    for (const auto& step : change.left_to_do) say("- " + step);
    return exit_code(is_ready && (change.has_deflake || !options.write));
  }
  for (const auto& [path, lines] : change.files) {
    say("");
    for (const auto& line : lines.difference(path))
      say(line, line.starts_with('+') ? Colour::green : line.starts_with('-') ? Colour::red : Colour::none);
  }
  say("");
  const bool writes = is_ready && (options.write || client::is_agreed_to("Write this change?"));
  for (const auto& [path, lines] : change.files) {
    if (writes && !client::write_bytes(path, lines.text())) return fail(Errc::invalid, "cannot write {}", quote(path));
  }
  say(writes ? "It is written. What is left to do:"
             : fmt::format("Nothing is written. {}`deflake init --write` makes this change. Then:",
                           is_ready ? "" : "Once nothing vital is missing, "));
  if (contains(setup.server, "//127.") || contains(setup.server, "//localhost"))
    say("- Name the server as CI reaches it, unless that runs on this machine");
  for (const auto& step : change.left_to_do) say("- " + step);
  return exit_code(is_ready);
}

}  // namespace

void add_setup(Command& program) {
  auto init =
      program.subcommand("init", "Show the change that puts deflake into this repository's pipeline",
                         "Example: deflake init --server https://deflake.example.com\n"
                         "A command after -- says which step runs the tests. Exits 1 if something vital is missing.");
  auto& init_options = init.does(set_up);
  init_options.command = init.after_dashes();
  init.flag("--write", init_options.write, "Make the change without asking");
  add_server_flags(init, init_options.server);

  auto doctor =
      program.subcommand("doctor", "Show what the client sees in this job, and what that allows",
                         "Example: deflake doctor -- pytest tests/\n"
                         "It runs no test and stores nothing. Exits 1 if `deflake run` could not store a run.");
  auto& options = doctor.does(examine_job);
  add_test_command_flags(doctor, options.command);
  add_server_flags(doctor, options.server);
  add_run_parameters(doctor, options.run);
}

}  // namespace deflake::cli
