#include "model/runs/run_parameters.hpp"

#include "model/runs/folder.hpp"

namespace deflake {
namespace {

constexpr std::int64_t max_shards = 100'000;

// Shards may be numbered from 0 or from 1, as CI systems differ.
void read_shard(ParameterReader& read, Run& run) {
  const auto text = read.text("shard");
  if (text.empty()) return;
  const auto halves = split(text, "/");
  if (halves.size() == 2) {
    run.shard = parse_integer(halves[0]).value_or(-1);
    run.shards = parse_integer(halves[1]).value_or(-1);
  }
  if (run.shards < 1 || run.shards > max_shards || run.shard < 0 || run.shard > run.shards) {
    read.reject("shard", "a shard and the number of shards, such as 3/40");
  }
}

std::string read_branch(ParameterReader& read, std::string_view name) {
  constexpr std::string_view prefix = "refs/heads/";
  const auto branch = read.text(name);
  return branch.starts_with(prefix) ? branch.substr(prefix.size()) : branch;
}

Change read_change(ParameterReader& read) {
  Change change{.branch = read_branch(read, "branch"), .target = read_branch(read, "target")};
  // Buildkite and Travis say "false" where there is no pull request.
  const auto pr = read.text("pr");
  if (pr.empty() || pr == "false") {
    if (const auto queued = queued_change(change.branch)) change.pr = queued->pr;
    return change;
  }
  change.pr = parse_integer(pr.starts_with('#') ? pr.substr(1) : pr);
  if (change.pr.value_or(0) < 1) read.reject("pr", "the pull request's number");
  return change;
}

std::string read_folder(ParameterReader& read) {
  const auto given = read.text("folder");
  auto folder = folder_at("", given);
  if (folder.empty() != given.empty() || given.starts_with('/'))
    read.reject("folder", "a path from the repository's root, such as services/mail or .");
  return folder;
}

std::vector<std::string> read_parents(ParameterReader& read, const std::string& commit) {
  const auto text = read.text("parents", most_parents * 200);
  std::vector<std::string> parents;
  for (const auto word : split(text, ", ")) {
    const Parameters one{{"parents", std::string{word}}};
    ParameterReader read_one{one};
    auto parent = read_one.commit("parents");
    if (read_one.error() || parent == commit || std::ranges::count(parents, parent) > 0 ||
        parents.size() == most_parents)
      read.reject("parents",
                  fmt::format("the commit's first parent, that one's, and so on, up to {} in all", most_parents));
    if (read.error()) return {};
    parents.push_back(std::move(parent));
  }
  return parents;
}

ListMode read_list_mode(ParameterReader& read) {
  const auto text = to_lower(read.text("list_mode"));
  const auto mode = from_name<ListMode>(text);
  if (!mode && !text.empty()) read.reject("list_mode", "mute or skip");
  return mode.value_or(ListMode::mute);
}

}  // namespace

Result<Run> parse_run(const Parameters& parameters, TimePoint now, std::string_view issue_key) {
  ParameterReader read{parameters};
  Run run{.commit = read.commit("commit"),
          .platform = read.platform("platform"),
          .variant = read.text("variant"),
          .change = read_change(read),
          .head = read.commit("head"),
          .base = read.commit("base"),
          .job = read.text("job"),
          .ci_run = read.text("ci_run"),
          .attempt = read.integer("attempt", 0),
          .log_url = read.text("log_url", 2000),
          .partial = read.flag("partial"),
          .fixes = read.issues("fixes", issue_key),
          .merged_pr = read.integer("merged_pr", 1),
          .time = read.time("time").value_or(now),
          .exit_code = read.integer("exit_code", INT32_MIN, UINT32_MAX),
          .repeat = read.integer("repeat", 1, 1'000'000),
          .isolated = read.flag("isolated"),
          .list_version = read.version("list_version"),
          .list_mode = read_list_mode(read),
          .folder = read_folder(read),
          .finished = read.yes_or_no("finished"),
          .explained = read.yes_or_no("explained"),
          .received = now};
  read_shard(read, run);
  run.parents = read_parents(read, run.commit);
  if (run.time > now + std::chrono::days{1}) read.reject("time", "no more than a day ahead of the server's clock");
  if (read.error()) return fail(*read.error());
  if (run.commit.empty()) {
    return fail(Errc::malformed, "'commit' is required: add ?commit=SHA, naming the code that was tested");
  }
  if (run.platform.empty()) run.platform = "default";
  return run;
}

}  // namespace deflake
