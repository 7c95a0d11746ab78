#pragma once

#include "runners/editor.hpp"

// What pytest and unittest share.
namespace deflake::runners {

// The interpreter in the command, or else the one that the runner's script names.
std::string find_interpreter(const Words& words, std::size_t runner_word, const Machine& machine);

// Python cannot tell the hash seed that it drew. So where none is asked for or set, it gets one that is as random.
// Returns whether it did: the plugin then hides that again.
bool set_hash_seed(const Task& task, Editor& command);

// A `variables_of_copy`.
std::map<std::string, std::string> python_path_of_copy(const std::filesystem::path& copy, const Words& changed,
                                                       const Machine& machine);

}  // namespace deflake::runners
