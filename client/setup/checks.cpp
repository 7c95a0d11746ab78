#include "client/setup/checks.hpp"

#include <nlohmann/json.hpp>

#include "client/context.hpp"
#include "client/door/base.hpp"
#include "detectors/trunk/on_trunk.hpp"
#include "model/runs/run_parameters.hpp"
#include "wire/client_list.hpp"

namespace deflake::client {
namespace {

Check check_same_code(const Run& run) {
  if (contains(run.commit, "-dirty-"))
    return {"Same code", "tracked files are changed, so no other job has this commit",
            "Keep the build from changing them, or give --commit"};
  if (!variable("GITHUB_ACTIONS").empty() && variable("DEFLAKE_MATRIX").empty())
    return {"Same code", "the legs of a matrix, if there is one, cannot be told apart",
            "Set DEFLAKE_MATRIX: ${{ toJSON(matrix) }} in the step's env"};
  return {"Same code", "by the commit, platform and variant"};
}

// A script can hide a failure, so it is run again in place of these proofs.
std::vector<Check> check_command(const TestCommand* command) {
  if (command == nullptr)
    return {{"Whole run, explained exit, proven retry", "they depend on the command", "Name it after --"}};
  const auto* const runner = command->runner();
  const std::string remedy =
      runner == nullptr             ? "Leave out --report if its runner is one that the client knows, or give --runner"
      : command->is_behind_script() ? fmt::format("Run {} itself, if that second run is too slow", runner->name)
                                    : "";
  const bool can_repeat = runner != nullptr && (!command->is_behind_script() || runner->halts_scripts);
  return {{"Whole run", remedy.empty() ? "by the runner's own word" : "only by the job's history, or by a second run",
           remedy},
          {"Explained exit",
           command->is_only_its_runner() ? "by the runner's exit code" : "by a second run, once a failure is excused",
           remedy},
          {"Proven retry",
           can_repeat ? "what failed is retried alone" : "only the whole command is retried, and no test is vetted",
           can_repeat ? "" : remedy}};
}

Check check_branch(const Run& run, const Settings& settings) {
  if (detectors::is_on_trunk(run.change, true, settings))
    return {"Trunk", "this run is on it, so its flakes get listed"};
  if (!run.change.branch.starts_with("local"))
    return {"Trunk", "this run is a change, which is judged by what trunk knows"};
  return {"Trunk", "this is no CI job that the client knows, or not its commit, so nothing gets listed",
          "Give --branch, and for a change --pr"};
}

Check check_door(const Run& run, const Settings& settings) {
  if (detectors::is_on_trunk(run.change, true, settings)) return {"The door", "is for changes, and not for trunk"};
  const Base base{run, false};
  if (!base.commit().empty())
    return {"The door", fmt::format("{} against the base", count_of(std::ssize(base.changed_files()), "changed file"))};
  return {"The door", "the change's base is not at hand, so edited tests are not vetted",
          base.remedy().empty() ? "Give --base, or fetch the branch that it targets" : "First run: " + base.remedy()};
}

Check check_status(const Run& run) {
  if (run.job.empty()) return {"One status over all jobs", "this job has no name", "Give --job"};
  return {"One status over all jobs", "as " + quote(run.job)};
}

Check check_cache(const fs::path& folder) {
  const auto probe = folder / ("probe-" + random_key());
  const bool can_write = write_bytes(probe, "");
  std::error_code ignored;
  fs::remove(probe, ignored);
  if (can_write) return {"Outages", fmt::format("the list is cached in {}, if CI keeps that", folder.generic_string())};
  return {"Outages", fmt::format("{} cannot be written", folder.generic_string()), "Give --cache-dir"};
}

}  // namespace

ServerChecks check_server(const Options& options, const Parameters& run) {
  Connection connection{options, project_name(options)};
  const auto platform = platform_of(run);
  const auto reply =
      connection.send({.path = "/disabled", .query = {{"format", "client"}, {"platform", platform}}}, 0.3);
  if (!reply.ok() && !reply.is_deflakes)
    return {{{"Server", fmt::format("{}: {}", connection.server(), reply.error),
              "Start it, or give --server or DEFLAKE_SERVER", true}}};
  ServerChecks found{{{"Server", fmt::format("{}, project {}", connection.server(), connection.project())}}};
  if (const auto list = wire::parse_client_list(reply.body, platform)) found.settings = list->settings;
  const auto preview = connection.send({"POST", "/verdicts", run, R"({"results": []})"});
  const auto remedy =
      fmt::format("Set DEFLAKE_TOKEN. An admin makes one with: deflake token create ci --project {} --role upload",
                  connection.project());
  if (!preview.ok()) {
    found.checks.push_back({"Token", preview.error, remedy, true});
  } else if (nlohmann::json::parse(preview.body).value("trusted", true)) {
    found.checks.push_back({"Token", "may upload"});
  } else {
    found.checks.push_back({"Token", "is untrusted, as a fork's should be: its runs teach the server nothing", remedy});
  }
  return found;
}

std::vector<Check> check_job(const Parameters& given, const TestCommand* command, const ServerChecks& server,
                             const Options& options) {
  const auto run = parse_run(given, wall_clock()).value();
  const auto settings = server.settings.value_or(Settings{});
  auto checks = check_command(command);
  checks.insert(checks.begin(), check_same_code(run));
  checks.push_back(server.settings
                       ? Check{"Same failure", "by what the server knows"}
                       : Check{"Same failure", "only a retry that passes excuses a failure", "Reach the server"});
  checks.insert(checks.end(), {check_branch(run, settings), check_door(run, settings), check_status(run),
                               check_cache(cache_folder(options))});
  return checks;
}

}  // namespace deflake::client
