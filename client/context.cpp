#include "client/context.hpp"

#include "client/ci.hpp"
#include "client/process.hpp"
#include "model/runs/leg.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::client {
namespace {

// A leg is a job of its own, less what a variant or a shard that was given by hand tells already.
void add_leg(Parameters& run, Parameters given, const std::string& whole_leg) {
  auto values = split(whole_leg, ",");
  for (auto& value : values) value = trim(value);
  const auto drop = [&](const std::string& told) {
    const auto found = std::ranges::find(values, told);
    return found != values.end() && (values.erase(found), true);
  };
  drop(given["variant"]);
  if (const auto& shard = given["shard"]; !shard.empty()) {
    const auto number = parse_integer(shard.substr(0, shard.find('/'))).value_or(0);
    // Where no value is the shard's number, any may stand for it.
    if (!drop(shard) && !drop(std::to_string(number)) && !drop(std::to_string(number - 1))) return;
  }
  const auto leg = join(values, ", ");
  if (!run["job"].empty() && !contains(run["job"], leg)) run["job"] = with_leg(run["job"], leg);
}

}  // namespace

Result<Parameters> describe_run(Parameters given, const std::function<std::string()>& runtime, Tested tested) {
  // An unset variable expands to nothing, and a run cannot do without these.
  for (const auto* needed : {"commit", "branch", "platform"}) {
    if (trim(given[needed]).empty()) given.erase(needed);
  }
  const auto ci = detect_ci(variable);
  const Checkout checkout;
  auto run = describe_code(given, ci, checkout, tested);
  if (ci) add_leg(run, given, ci->leg);
  if (!run.contains("folder")) run["folder"] = checkout.folder_of(".");
  run.try_emplace("platform", system_name());
  if (!run.contains("variant")) run["variant"] = runtime();
  run.try_emplace("time", format_time(wall_clock()));
  std::erase_if(run, [](const auto& parameter) { return trim(parameter.second).empty(); });
  if (!run.contains("commit")) {
    return fail(Errc::malformed,
                "this is no git checkout and no CI job that we know, so name the tested code with --commit");
  }
  if (const auto parsed = parse_run(run, wall_clock()); !parsed) return fail(parsed.error());
  return run;
}

std::string platform_of(const Parameters& given) {
  const auto named = given.contains("platform") ? to_lower(trim(given.at("platform"))) : "";
  return named.empty() ? system_name() : named;
}

std::string project_name(const Options& options) {
  if (!options.project.empty()) return options.project;
  auto source = detect_ci(variable).value_or(CiJob{}).repository;
  if (source.empty()) source = output_of({"git", "config", "remote.origin.url"}).value_or("");
  if (source.empty()) source = output_of({"git", "rev-parse", "--show-toplevel"}).value_or("");
  while (source.ends_with('/')) source.pop_back();
  if (source.ends_with(".git")) source.resize(source.size() - 4);
  auto name = source.substr(source.find_last_of("/:") + 1).substr(0, 100);
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c) && c != '_' && c != '.'; }, '-');
  name.erase(0, name.find_first_not_of('.'));
  return name.empty() ? "default" : name;
}

fs::path cache_folder(const Options& options) {
  if (!options.cache_dir.empty()) return options.cache_dir;
  if (const auto usual = variable("XDG_CACHE_HOME"); !usual.empty()) return fs::path{usual} / "deflake";
  if (const auto usual = usual_cache_folder(); !usual.empty()) return fs::path{usual} / "deflake";
  return ".deflake-cache";
}

}  // namespace deflake::client
