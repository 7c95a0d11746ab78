#pragma once

#include "runners/runner.hpp"

// What a test command's words say.
namespace deflake::runners {

struct Recognised {
  const Runner* runner = nullptr;
  std::size_t word = unseen;  // The one that starts it, past launchers such as `python -m`, `npx` and `env`.
};

// `name` is that of --runner: a runner's, "none", or empty to go by the words, of which there must be some.
Result<Recognised> recognise(const Words& words, std::string_view name, const Machine& machine);

// Such a command may name a runner, and runs none.
bool installs_packages(std::string_view command);

// The runners whose programs are named anywhere in a script's text.
std::vector<const Runner*> runners_named_in(std::string_view text);

// Without its folder, and without an ending such as Windows' .exe or .cmd.
std::string_view program_name(std::string_view word);

// Where the command starts a wrapper such as tox or make, past any launchers, or `unseen`.
std::size_t word_of_wrapper(const Words& words);

// Whether a program that is no launcher, such as valgrind, stands before the runner, and so has a say in the exit code.
bool is_wrapped(const Words& words, const Recognised& found, const Machine& machine);

// Whether one of these options is among the words, and is not turned off there.
bool has_option(const Words& words, std::initializer_list<std::string_view> options);

}  // namespace deflake::runners
