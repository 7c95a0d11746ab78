#include "client/test_command.hpp"

#include <fstream>
#include <iterator>
#include <random>

#include "client/elsewhere.hpp"
#include "reports/file.hpp"
#include "runners/recognition.hpp"
#include "runners/table.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

constexpr int first_code_of_trouble = 124;  // From here on are those of timeout(1), the shell and signals.

class ThisMachine final : public runners::Machine {
 public:
  std::string variable(const std::string& name) const override { return client::variable(name); }
  std::optional<std::string> output_of(const Words& words) const override { return client::output_of(words); }

  std::string content_of(const std::string& path) const override { return read_bytes(path).value_or(""); }

  Words files_like(const std::string& glob) const override {
    const auto paths = find_files(glob);
    return {paths.begin(), paths.end()};
  }

  std::string first_line_of(const std::string& program) const override {
    std::array<char, 300> line{};
    std::ifstream{find_program(program), std::ios::binary}.get(line.data(), line.size());
    return line.data();
  }

  // In blocks, since a test program may have gigabytes.
  bool holds_any(const std::string& program, const Words& texts) const override {
    constexpr std::size_t overlap = 256;
    std::ifstream file{find_program(program), std::ios::binary};
    std::string block(1 << 20, '\0');
    while (file.read(block.data() + overlap, static_cast<std::streamsize>(block.size() - overlap)).gcount() > 0) {
      const std::string_view read{block.data(), overlap + file.gcount()};
      if (std::ranges::any_of(texts, [&](const std::string& text) { return contains(read, text); })) return true;
      std::copy(read.end() - overlap, read.end(), block.begin());
    }
    return false;
  }
};

std::string version_of(const runners::Runtime& runtime, std::string_view program) {
  if (runtime.prefix.empty()) return "";
  const auto output = output_of({std::string{program}, std::string{runtime.option}}, true).value_or("");
  const auto version = groups<1>(RE2{std::string{runtime.version}}, output);
  return version ? fmt::format("{}{}", runtime.prefix, version->front()) : "";
}

}  // namespace

Result<TestCommand> TestCommand::from(const CommandOptions& options, bool exit_code_is_enough) {
  if (options.words.empty()) return fail(Errc::malformed, "name the test command after --, as in: -- pytest tests/");
  const auto found = runners::recognise(options.words, options.runner, ThisMachine{});
  if (!found) return fail(found.error());
  TestCommand command;
  command.words_ = options.words;
  command.reports_ = options.reports;
  command.runner_name_ = options.runner;
  command.runner_ = found->runner;
  command.runner_word_ = found->word;
  if (command.has_reports() || exit_code_is_enough) return command;
  return fail(Errc::malformed,
              "cannot tell which runner {} is. Name its report with --report PATH, or its kind with --runner",
              quote(options.words.front()));
}

std::string TestCommand::runtime() const {
  if (runner_ == nullptr) return "";
  if (runner_->find_runtime == nullptr || runner_word_ == runners::unseen)
    return version_of(runner_->runtime, runner_->runtime.program);
  return version_of(runner_->runtime, runner_->find_runtime(words_, runner_word_, ThisMachine{}));
}

void TestCommand::weigh_exit(Invocation& done) const {
  // A test program cannot run inside a script, so a command that ran nothing else is that program.
  const bool is_bare = runner_word_ != runners::unseen || (runner_->is_program != nullptr && !done.started_others);
  // A script that is halted at its first launch would never get to the tests of its second.
  done.can_retry_alone = is_bare || (runner_->halts_scripts && done.launches <= 1);
  if (done.account.halted && done.exit_code < first_code_of_trouble) done.exit_code = 0;
  // What one runner says of itself does not cover the others that a script might have gone on to.
  if (!is_bare && done.account.finished == true) done.account.finished.reset();
  if (!is_bare || done.exit_code == 0) return;
  const bool is_usual = std::ranges::count(runner_->failure_codes, done.exit_code) > 0;
  done.exit_is_plain =
      is_usual && !done.account.other_checks && !runners::is_wrapped(words_, {runner_, runner_word_}, ThisMachine{});
  if (is_usual || !done.account.problems.empty() || done.exit_code >= first_code_of_trouble) return;
  done.account.problems.push_back(
      fmt::format("Exit code {} is not the one that {} gives to failed tests", done.exit_code, runner_->name));
}

Result<runners::Plan> TestCommand::plan_for(const runners::Selection& selection, const fs::path& scratch,
                                            bool is_repeat) const {
  static const ThisMachine machine;
  std::random_device device;
  if (runner_ == nullptr) return runners::Plan{{{words_}}};
  const auto seed = std::uniform_int_distribution<std::int64_t>{1, UINT32_MAX}(device);
  auto plan = runner_->plan({words_, runner_word_, selection, scratch, reports_.empty(), machine, is_repeat, seed});
  if (plan || !selection.leaves_out_excused()) return plan;
  // The excused tests run once more then, and may pass.
  auto as_at_first = *selection.first;
  as_at_first.first = selection.first;
  return runner_->plan({words_, runner_word_, as_at_first, scratch, reports_.empty(), machine, is_repeat});
}

Result<Invocation> TestCommand::invoke(const runners::Selection& selection, Manner manner) const {
  forward_signals();
  const Scratch scratch;
  auto plan = plan_for(selection, scratch.path, manner.background);
  if (!plan) return fail(plan.error());
  plan->reports.insert(plan->reports.end(), reports_.begin(), reports_.end());
  for (auto& [words, variables] : plan->launches) {
    words.insert(words.begin(), manner.launcher.begin(), manner.launcher.end());
    variables.insert(manner.variables.begin(), manner.variables.end());
  }
  auto done = carry_out(*plan, scratch.path, manner);
  auto& problems = done.account.problems;
  if (has_reports() && (reports_.empty() ? done.files.empty() : done.in_workspace.empty()) && problems.empty())
    problems.push_back(
        fmt::format("The command wrote no report{}", reports_.empty() ? "" : " at " + join(reports_, " or ")));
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
    for (auto& word : *words) word = replace_all(word, root.string() + "/", copy.string() + "/");
  }
  // Such as .venv/bin/pytest, which git does not track.
  if (auto& program = moved->words_.front();
      contains(program, "/") && !fs::exists(folder / program) && runner_->is_program == nullptr)
    program = fs::absolute(words_.front());
  const auto variables = runner_->variables_of_copy == nullptr
                             ? std::map<std::string, std::string>{}
                             : runner_->variables_of_copy(copy, changed, ThisMachine{});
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
