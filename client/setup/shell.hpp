#pragma once

#include "runners/runner.hpp"

// As much of a POSIX shell's syntax as it takes to edit a pipeline's scripts.
namespace deflake::client::shell {

// Whether a command may follow this word.
bool is_keyword(std::string_view word);

// The first command, with its arguments and redirections. In a folded script, a line's end is a space.
std::string_view first_command(std::string_view script, bool is_folded);

// What ends each loop, condition and group that is open after these commands, as in "; fi; done".
std::string closing_words(std::string_view script);

// Whether it ends within quotes or a here-document.
bool ends_in_text(std::string_view script);

}  // namespace deflake::client::shell
