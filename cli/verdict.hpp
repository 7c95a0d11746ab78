#pragma once

#include "wire/answer.hpp"

namespace deflake::cli {

// To standard output, and to GitHub's step summary where there is one.
void show_verdict(const wire::Answer& answer);

// "disable suite::name: its reason"
std::string describe_decision(const wire::Answer& answer, std::size_t index);

}  // namespace deflake::cli
