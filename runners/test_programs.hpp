#pragma once

#include "runners/editor.hpp"

// What the runners share that are compiled into a test program.
namespace deflake::runners {

// Whether it is a compiled program that holds one of these texts. Spell them in two parts, or this very program does.
bool is_test_program(const std::string& word, const Machine& machine, const Words& signs);

// A source file as the compiler named it, from the working folder if it lies below that.
std::string source_path(std::string_view compiled);

}  // namespace deflake::runners
