#include "client/test_command.hpp"

#include <random>

#include "client/elsewhere.hpp"
#include "client/machine.hpp"
#include "reports/file.hpp"
#include "runners/jest/package_script.hpp"
#include "runners/recognition.hpp"
#include "runners/table.hpp"
#include "runners/wrappers/wrappers.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

// From 124 on are the codes of timeout(1), the shell and signals. Those of Windows' exceptions are negative.
bool is_trouble(int exit_code) { return exit_code < 0 || exit_code >= 124; }

std::string version_of(const runners::Runtime& runtime, std::string_view program) {
  if (runtime.prefix.empty()) return "";
  const auto output = output_of({std::string{program}, std::string{runtime.option}}, true).value_or("");
  const auto version = groups<1>(RE2{std::string{runtime.version}}, output);
  return version ? fmt::format("{}{}", runtime.prefix, version->front()) : "";
}

}  // namespace

Result<TestCommand> TestCommand::from(const CommandOptions& options, bool exit_code_is_enough) {
  if (options.words.empty()) return fail(Errc::malformed, "name the test command after --, as in: -- pytest tests/");
  auto found = runners::recognise(options.words, options.runner, this_machine());
  if (!found) return fail(found.error());
  if (found->runner != nullptr && found->runner->needs_our_report && !options.reports.empty()) {
    if (!options.runner.empty())
      return fail(Errc::malformed, "the client gets the results of {} by itself, so leave out --report or --runner",
                  found->runner->name);
    found->runner = nullptr;
  }
  const bool may_guess = found->runner == nullptr && options.runner.empty() && options.reports.empty();
  const auto behind = may_guess ? runners::runners_behind_wrapper(options.words, this_machine())
                                : std::vector<const runners::Runner*>{};
  TestCommand command;
  command.words_ = options.words;
  command.reports_ = options.reports;
  command.runner_name_ = options.runner;
  command.runner_ = behind.size() == 1 && !exit_code_is_enough ? behind.front() : found->runner;
  command.runner_word_ = found->word;
  if (command.has_reports() || exit_code_is_enough) return command;
  Words names;
  for (const auto* runner : behind) names.emplace_back(runner->name);
  return fail(Errc::malformed,
              "cannot tell which runner {} is{}. Name its report with --report PATH, or its kind with --runner",
              quote(options.words.front()), names.empty() ? "" : ": it names " + join(names, " and "));
}

std::string TestCommand::lack_of_report(const runners::Plan& plan) const {
  if (!reports_.empty()) return "The command wrote no report at " + join(reports_, " or ");
  const bool is_package_script = runners::package_script(words_, this_machine()).has_value();
  if (!is_behind_script() && !is_package_script) return "The command wrote no report";
  Words needed;
  for (const auto& [name, value] : plan.launches.front().environment) {
    if (!name.starts_with("DEFLAKE_")) needed.push_back(name);
  }
  return fmt::format(
      "The command wrote no report: it ended before its tests, or the client cannot reach {0} through {1}{2}. Run {0} "
      "itself, or name a report with --report",
      runner_->name, quote(words_.front()),
      needed.empty() ? "" : ", which must keep what is in " + join(needed, " and "));
}

std::string TestCommand::runtime() const {
  if (runner_ == nullptr) return "";
  if (runner_->find_runtime == nullptr || runner_word_ == runners::unseen)
    return version_of(runner_->runtime, runner_->runtime.program);
  return version_of(runner_->runtime, runner_->find_runtime(words_, runner_word_, this_machine()));
}

void TestCommand::weigh_exit(Invocation& done) const {
  // A test program cannot run inside a script, so a command that ran nothing else is that program.
  const bool is_bare = runner_word_ != runners::unseen || (runner_->is_program != nullptr && !done.started_others);
  // A script that is halted at its first launch would never get to the tests of its second.
  done.can_retry_alone = is_bare || (runner_->halts_scripts && done.launches <= 1);
  if (done.account.halted && !is_trouble(done.exit_code)) done.exit_code = 0;
  // What one runner says of itself does not cover the others that a script might have gone on to.
  if (!is_bare && done.account.finished == true) done.account.finished.reset();
  if (!is_bare || done.exit_code == 0) return;
  const auto& codes = done.account.failure_codes.empty() ? runner_->failure_codes : done.account.failure_codes;
  const bool is_usual = std::ranges::count(codes, done.exit_code) > 0;
  done.exit_is_plain =
      is_usual && !done.account.other_checks && !runners::is_wrapped(words_, {runner_, runner_word_}, this_machine());
  if (is_usual || !done.account.problems.empty() || is_trouble(done.exit_code)) return;
  done.account.problems.push_back(
      fmt::format("Exit code {} is not the one that {} gives to failed tests", done.exit_code, runner_->name));
}

Result<runners::Plan> TestCommand::plan_for(const runners::Selection& selection, const fs::path& scratch,
                                            bool is_repeat) const {
  const auto& machine = this_machine();
  std::random_device device;
  if (runner_ == nullptr) return runners::Plan{{{words_}}};
  const auto seed = std::uniform_int_distribution<std::int64_t>{1, UINT32_MAX}(device);
  auto plan = runners::plan_through_wrapper(*runner_, {words_, runner_word_, selection, scratch.generic_string(),
                                                       reports_.empty(), machine, is_repeat, seed});
  if (plan || !selection.leaves_out_excused()) return plan;
  // The excused tests run once more then, and may pass.
  auto as_at_first = *selection.first;
  as_at_first.first = selection.first;
  return runners::plan_through_wrapper(
      *runner_, {words_, runner_word_, as_at_first, scratch.generic_string(), reports_.empty(), machine, is_repeat});
}

Result<Invocation> TestCommand::invoke(const runners::Selection& selection, Manner manner) const {
  forward_signals();
  const Scratch scratch;
  auto plan = plan_for(selection, scratch.path, manner.background);
  if (!plan) return fail(plan.error());
  plan->reports.insert(plan->reports.end(), reports_.begin(), reports_.end());
  for (auto& [words, variables, folder] : plan->launches) {
    words.insert(words.begin(), manner.launcher.begin(), manner.launcher.end());
    variables.insert(manner.variables.begin(), manner.variables.end());
    if (const auto unfit = why_unfit(words)) return fail(Errc::invalid, "{}", *unfit);
  }
  auto done = carry_out(*plan, scratch.path, manner);
  auto& problems = done.account.problems;
  if (has_reports() && (reports_.empty() ? done.files.empty() : done.in_workspace.empty()) && problems.empty())
    problems.push_back(lack_of_report(*plan));
  if (stop_signal() != 0) problems.push_back(fmt::format("The run was stopped by signal {}", stop_signal()));
  if (runner_ != nullptr) weigh_exit(done);
  return done;
}

std::unique_ptr<Invoker> TestCommand::in_copy(const fs::path& root, const fs::path& copy, const Words& changed) const {
  if (runner_ == nullptr || runner_->is_built_apart) return nullptr;
  return in_built_copy(root, copy, changed);
}

std::unique_ptr<Invoker> TestCommand::in_built_copy(const fs::path& root, const fs::path& copy,
                                                    const Words& changed) const {
  auto moved = std::make_unique<TestCommand>(*this);
  const auto folder = copy / fs::relative(".", root);
  for (auto* words : {&moved->words_, &moved->reports_}) {
    for (auto& word : *words) word = replace_all(word, root.generic_string() + "/", copy.generic_string() + "/");
  }
  // Such as .venv/bin/pytest, which git does not track.
  if (auto& program = moved->words_.front();
      base_name(program) != program && !fs::exists(folder / program) && runner_->is_program == nullptr)
    program = fs::absolute(words_.front()).generic_string();
  const auto variables = runner_->variables_of_copy == nullptr
                             ? std::map<std::string, std::string>{}
                             : runner_->variables_of_copy(copy, changed, this_machine());
  return fs::is_directory(folder) ? elsewhere(std::move(moved), folder, variables) : nullptr;
}

std::string runtime_of(const std::vector<File>& files) {
  for (const auto& file : files) {
    const auto read = reports::read_file(file.bytes, {});
    if (!read) continue;
    const auto* runner = runners::of_producer(read->dialect->producer);
    return runner == nullptr ? "" : version_of(runner->runtime, runner->runtime.program);
  }
  return "";
}

}  // namespace deflake::client
