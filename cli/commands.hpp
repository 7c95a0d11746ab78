#pragma once

#include "cli/command.hpp"

// Each adds the commands of the file of its name, with their flags.
namespace deflake::cli {

void add_serve(Command& program);  // The client-only build has no_serve.cpp instead.
void add_run(Command& program);
void add_upload(Command& program);
void add_repeat(Command& program);
void add_stress(Command& program);
void add_check(Command& program);
void add_quarantine(Command& program);
void add_owners(Command& program);
void add_token(Command& program);

}  // namespace deflake::cli
