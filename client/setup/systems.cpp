#include "client/setup/systems.hpp"

#include "util/regex.hpp"

namespace deflake::client {
namespace {

using Words = Lines::Words;
constexpr auto none = Lines::none;
constexpr auto nightly = "deflake-nightly";
constexpr auto cron = "'17 3 * * *'";

std::size_t step_of(const Lines& lines, std::size_t line) { return lines.entry_of(line, {"steps"}); }
std::size_t named_job(const Lines& lines, std::size_t line) { return lines.entry_of(line, {"jobs"}); }
std::size_t top_of(const Lines& lines, std::size_t line) {
  while (lines.parent(line) != none) line = lines.parent(line);
  return line;
}

// Adds "NAME: value" lines to a step's `env` or `with`, as far as it lacks them.
void add_to(Lines& lines, std::size_t step, std::string_view key, Words entries) {
  const auto block = lines.key(step) == key ? step : lines.child(step, key);
  if (block == none) {
    lines.insert(lines.end(step), lines.indent_within(step), {fmt::format("{}:", key)});
    return lines.insert(lines.end(step), lines.indent_within(step) + "  ", entries);
  }
  const auto own = join(lines.edited(block, lines.end(block)), "\n");
  std::erase_if(entries, [&](const std::string& entry) { return contains(own, entry.substr(0, entry.find(':') + 1)); });
  if (entries.empty()) return;
  if (lines.value(block).empty() && lines.end(block) > block + 1)
    return lines.insert(block + 1, lines.indent(block + 1), entries);
  if (!lines.value(block).starts_with('{')) return;
  // Within braces, an expression needs quotes.
  for (auto& entry : entries) entry = replace_all(entry, ": ", ": \"") + "\", ";
  lines.replace(block, std::string{lines[block]}.insert(lines[block].find('{') + 1, join(entries, "")));
}

// With a semicolon, and not &&: under `set -e`, a failed install would then skip the tests and pass.
void wrap_in_line(Lines& lines, const TestStep& step, const Setup& setup, const std::string& mode) {
  auto line = lines[step.line];
  line.insert(step.command, fmt::format("~/.local/bin/deflake {} --server {}{} -- ", mode, setup.server, setup.flags));
  const auto install = fmt::format("curl -fsS {}/install.sh | sh", setup.server);
  // A line of a block may continue the one before it, as after &&.
  const auto first = first_line_of_script(lines, step.line);
  if (first == step.line || !lines.value(first).starts_with('|'))
    return lines.replace(step.line, line.insert(step.script, install + "; "));
  const auto top = lines.children(first).front();
  lines.insert(top, lines.indent(top), {install});
  lines.replace(step.line, line);
}

void wrap_for_azure(Lines& lines, const TestStep& step, const Setup& setup, const std::string& mode) {
  wrap_in_line(lines, step, setup, mode);
  if (const auto item = step_of(lines, step.line); item != none)
    add_to(lines, item, "env", {"DEFLAKE_TOKEN: $(DEFLAKE_TOKEN)"});
}

void wrap_for_github(Lines& lines, const TestStep& step, const Setup& setup, const std::string& mode) {
  const auto item = step_of(lines, step.line);
  lines.replace(step.line,
                std::string{lines[step.line]}.insert(step.command, fmt::format("deflake {}{} -- ", mode, setup.flags)));
  if (item == none) return;
  for (const auto earlier : lines.children(lines.parent(item))) {
    if (earlier < item && contains(join(lines.edited(earlier, lines.end(earlier)), " "), "actions/checkout@"))
      add_to(lines, earlier, "with", {"fetch-depth: 2"});
  }
  // The cache keeps the client through an outage of the server, and its list too.
  lines.insert(
      item, lines.indent(item),
      {"- uses: actions/cache@v4", "  with:", "    path: ~/.deflake",
       "    key: deflake-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}-${{ strategy.job-index }}",
       "    restore-keys: deflake-${{ runner.os }}-${{ runner.arch }}-", "- name: Install deflake", "  shell: bash",
       "  run: |", "    export DEFLAKE_INSTALL_DIR=~/.deflake/bin",
       fmt::format("    curl -fsS {}/install.sh | sh || ~/.deflake/bin/deflake --version", setup.server),
       R"(    home=$(cygpath -m ~ 2>/dev/null || echo ~))", R"(    echo "$home/.deflake/bin" >>"$GITHUB_PATH")",
       R"(    echo "DEFLAKE_CACHE_DIR=$home/.deflake/cache" >>"$GITHUB_ENV")"});
  add_to(lines, item, "env",
         {"DEFLAKE_SERVER: " + setup.server, "DEFLAKE_TOKEN: ${{ secrets.DEFLAKE_TOKEN }}",
          "DEFLAKE_MATRIX: ${{ toJSON(matrix) }}"});
}

void remove_keys(Lines& copy, std::size_t at, std::initializer_list<std::string_view> keys) {
  for (const auto line : copy.children(at)) {
    if (is_among(copy.key(line), keys)) copy.remove(line);
  }
}

// The file with no other job or stage than the step's own, and another heading.
Words as_own_file(Lines& copy, const TestStep& step, const Words& heading) {
  // A condition on what started the pipeline would never hold at night.
  static const RE2 on_trigger{
      R"(^(.*?)((?:if|condition): ).*(?:github\.(?:event|ref|head_ref)|Build\.(?:Reason|SourceBranch)))"};
  if (const auto item = step_of(copy, step.line); item != none) {
    for (auto line = item; line < copy.end(item); ++line) {
      if (const auto found =
              is_among(copy.key(line), {"if", "condition"}) ? groups<2>(on_trigger, copy[line]) : std::nullopt)
        copy.replace(line, join(*found, "") + (copy.key(line) == "if" ? "success()" : "succeeded()"));
    }
  }
  for (auto line = step.line; (line = copy.entry_of(line, {"jobs", "stages"})) != none; line = copy.parent(line)) {
    for (const auto other : copy.children(copy.parent(line))) {
      if (other != line) copy.remove(other);
    }
    remove_keys(copy, line, {"needs", "if", "outputs", "concurrency", "environment", "dependsOn", "condition"});
  }
  remove_keys(copy, none, {"name", "run-name", "on", "concurrency", "trigger", "pr", "schedules"});
  auto all = heading;
  for (auto& line : copy.edited(0, copy.size())) {
    if (trim(line) != "---" && !(trim(line).empty() && all.back().empty())) all.push_back(std::move(line));
  }
  while (all.back().empty()) all.pop_back();
  return all;
}

Words nightly_of_github(Lines& /*lines*/, Lines& copy, const TestStep& step, const Setup& /*setup*/) {
  return as_own_file(copy, step,
                     {fmt::format("name: {}", nightly),
                      fmt::format("on: {{schedule: [{{cron: {}}}], workflow_dispatch: {{}}}}", cron)});
}

Words nightly_of_azure(Lines& /*lines*/, Lines& copy, const TestStep& step, const Setup& setup) {
  return as_own_file(
      copy, step,
      {"trigger: none", "pr: none",
       fmt::format("schedules: [{{cron: {}, branches: {{include: [{}]}}, always: true}}]", cron, setup.trunk)});
}

void add_copy_of_job(Lines& lines, const Lines& copy, std::size_t job) {
  // A later alias would stand for the copy.
  static const RE2 anchor{R"(^(\s*(?:- +)?(?:[\w./-]+: +)?)&[\w.-]+(?: +|$))"};
  auto added = copy.edited(job, copy.end(job));
  for (auto& line : added) RE2::Replace(&line, anchor, "\\1");
  lines.insert(lines.end(job), "", added);
}

Words nightly_of_gitlab(Lines& lines, Lines& copy, const TestStep& step, const Setup& /*setup*/) {
  const auto job = top_of(lines, step.line);
  if (job == step.line) return {};
  copy.insert(job, "", {""});
  copy.replace(job, fmt::format("{}:", nightly));
  // It may inherit each of these, so it has to undo them.
  const auto undone = {"only", "except", "environment", "release", "pages", "needs", "dependencies"};
  Words added{R"(rules: [{if: $CI_PIPELINE_SOURCE == "schedule"}])", "after_script: []"};
  const bool inherits =
      copy.child(job, "extends") != none || contains(join(copy.edited(job, copy.end(job)), " "), "<<:");
  for (const auto* key : undone) {
    copy.remove(copy.child(job, key));
    if (inherits) added.push_back(fmt::format("{}: null", key));
  }
  remove_keys(copy, job, {"rules", "after_script", "when", "start_in", "artifacts", "coverage", "resource_group"});
  copy.insert(copy.end(job), copy.indent(copy.children(job).front()), added);
  add_copy_of_job(lines, copy, job);
  return {};
}

Words nightly_of_buildkite(Lines& lines, Lines& copy, const TestStep& step, const Setup& /*setup*/) {
  const auto job = step_of(lines, step.line);
  if (job == none) return {};
  const auto is_its_own = [](std::string_view key) {
    return is_among(key, {"key", "id", "label", "name", "if", "branches", "notify"});
  };
  for (const auto line : copy.children(job)) {
    if (is_its_own(copy.key(line))) copy.remove(line);
  }
  Words added{R"(if: build.source == "schedule")"};
  const auto label = fmt::format("label: {}", nightly);
  is_its_own(copy.key(job)) ? copy.replace(job, copy.indent(job) + "- " + label) : added.push_back(label);
  copy.insert(copy.end(job), copy.indent_within(job), added);
  add_copy_of_job(lines, copy, job);
  return {};
}

Words nightly_of_circleci(Lines& lines, Lines& copy, const TestStep& step, const Setup& setup) {
  const auto job = named_job(lines, step.line);
  if (job == none) return {};
  copy.replace(job, fmt::format("{}{}:", copy.indent(job), nightly));
  add_copy_of_job(lines, copy, job);
  const auto workflows = lines.child(none, "workflows");
  const auto others = workflows == none ? std::vector<std::size_t>{} : lines.children(workflows);
  // Without workflows, the job named "build" runs.
  if (workflows == none)
    lines.insert(lines.size(), "", {"workflows:", fmt::format("  changes: {{jobs: [{}]}}", lines.key(job))});
  lines.insert(
      lines.end(workflows), others.empty() ? "  " : lines.indent(others.front()),
      {fmt::format("{}:", nightly),
       fmt::format("  triggers: [{{schedule: {{cron: {}, filters: {{branches: {{only: {}}}}}}}}}]", cron, setup.trunk),
       fmt::format("  jobs: [{}]", nightly)});
  return {};
}

// Its own file keeps a timer from starting the stages that ship.
Words nightly_of_jenkins(Lines& /*lines*/, Lines& copy, const TestStep& step, const Setup& /*setup*/) {
  const auto edited = copy.edited(step.line, step.line + 1).front();
  const char quote = edited[step.script - 1];
  const auto script = edited.substr(step.script, edited.rfind(quote) - step.script);
  return {"pipeline {",
          "  agent any",
          "  triggers { cron('H 3 * * *') }",
          "  environment { DEFLAKE_TOKEN = credentials('deflake') }",
          fmt::format("  stages {{ stage('Nightly') {{ steps {{ sh {0}{1}{0} }} }} }}", quote, script),
          "}"};
}

}  // namespace

std::span<const CiSystem> ci_systems() {
  constexpr auto schedule =
      "Add a nightly schedule for trunk in its settings. That starts every job that has no rule against it";
  static const std::vector<CiSystem> table{
      {"GitHub Actions",
       ".github/workflows/*.yml .github/workflows/*.yaml",
       named_job,
       wrap_for_github,
       nightly_of_github,
       ".github/workflows/deflake-nightly.yml",
       {"Add the secret DEFLAKE_TOKEN to the repository"},
       true},
      {"GitLab",
       ".gitlab-ci.yml",
       top_of,
       wrap_in_line,
       nightly_of_gitlab,
       "",
       {"Add the masked variable DEFLAKE_TOKEN to the project", schedule}},
      {"Buildkite",
       ".buildkite/pipeline.yml .buildkite/pipeline.yaml",
       step_of,
       wrap_in_line,
       nightly_of_buildkite,
       "",
       {"Give its agents DEFLAKE_TOKEN", schedule}},
      {"CircleCI",
       ".circleci/config.yml",
       named_job,
       wrap_in_line,
       nightly_of_circleci,
       "",
       {"Add the variable DEFLAKE_TOKEN to the project"}},
      {"Azure Pipelines",
       "azure-pipelines.yml .azure-pipelines.yml",
       named_job,
       wrap_for_azure,
       nightly_of_azure,
       "azure-pipelines.deflake-nightly.yml",
       {"Add the secret variable DEFLAKE_TOKEN", "Create a pipeline from the nightly job's file"}},
      {"Jenkins",
       "Jenkinsfile",
       [](const Lines& /*lines*/, std::size_t /*line*/) { return none; },
       wrap_in_line,
       nightly_of_jenkins,
       "Jenkinsfile.deflake-nightly",
       {"Add the credential 'deflake', and to the pipeline: environment { DEFLAKE_TOKEN = credentials('deflake') }",
        "Create a job from the nightly job's file, with the agent and the steps that the tests need"},
       true}};
  return table;
}

}  // namespace deflake::client
