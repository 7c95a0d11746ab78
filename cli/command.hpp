#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "util/error.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace deflake::cli {

using Words = std::vector<std::string>;

enum ExitCode : int { success = 0, failure = 1, bad_usage = 2 };

// What a command does once its flags are read. It returns its exit code, or what kept it from doing its work.
using Work = std::function<Result<int>()>;

// These two classes keep CLI11, which is very slow to compile, within command.cpp.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_{option} {}

  Flag& required(bool is = true);
  Flag& type(const std::string& name);
  Flag& group(const std::string& heading);
  Flag& shows_default(const std::string& value);
  Flag& between(std::int64_t low, std::int64_t high);
  Flag& between_reals(double low, double high);
  // For Words: each use of the flag takes one argument, which is split at any `delimiter`.
  Flag& repeatable(char delimiter = '\0');

 private:
  CLI::Option* option_;
};

class Command {
 public:
  using Setter = std::function<void(const std::string&)>;
  // A number that is optional cannot be negative.
  using Target = std::variant<std::string*, std::int64_t*, double*, Words*, std::optional<std::string>*,
                              std::optional<std::int64_t>*, Setter>;

  Command(CLI::App& app, Work& chosen, const Words& after_dashes);

  Command subcommand(const std::string& name, const std::string& help, const std::string& footer = "");
  // One that only has subcommands.
  Command family(const std::string& name, const std::string& help);
  // One that the help leaves out, and that takes any arguments.
  Command hidden(const std::string& name);

  void does(Work work);
  // Returns the options that `work` will get, for the flags to fill.
  template <class Options>
  Options& does(Result<int> (*work)(const Options&)) {
    const auto options = std::make_shared<Options>();
    does([options, work] { return work(*options); });
    return *options;
  }

  // `names` are such as "--count", "-j,--jobs" or, for an argument, "FILE".
  Flag option(const std::string& names, const Target& target, const std::string& help);
  // The same, read from a variable too: "--cache-dir" is DEFLAKE_CACHE_DIR.
  Flag setting(const std::string& name, const Target& target, const std::string& help);
  Flag flag(const std::string& name, bool& target, const std::string& help);
  Flag flag(const std::string& name, const Setter& set, const std::string& help);  // To "true" or "false".

  const Words& after_dashes() const { return after_dashes_; }

 private:
  CLI::App& app_;
  Work& chosen_;
  const Words& after_dashes_;
  std::shared_ptr<std::vector<CLI::Option*>> settings_ = std::make_shared<std::vector<CLI::Option*>>();
};

// Each adds the commands of the file of its name, with their flags.
void add_serve(Command& program);  // The client-only build has no_serve.cpp instead.
void add_setup(Command& program);
void add_run(Command& program);
void add_upload(Command& program);
void add_repeat(Command& program);
void add_diagnose(Command& program);
void add_reproduce(Command& program);
void add_replay(Command& program);
void add_bisect(Command& program);
void add_prove(Command& program);
void add_brief(Command& program);
void add_status(Command& program);
void add_mcp(Command& program);
void add_stress(Command& program);
void add_check(Command& program);
void add_quarantine(Command& program);
void add_waive(Command& program);
void add_undo(Command& program);
void add_owners(Command& program);
void add_settings(Command& program);
void add_token(Command& program);

// Does the work of the command that the arguments name, and returns the exit code.
int run_command_line(int argc, char** argv, void (*add_commands)(Command& program));

}  // namespace deflake::cli
