#include <cstdio>
#include <exception>

#include "cli/command.hpp"
#include "util/system/system.hpp"

int main(int argc, char** argv) {
  using namespace deflake::cli;
  deflake::prepare_standard_streams();
  try {
    return run_command_line(argc, argv, [](Command& program) {
      for (const auto add : {add_serve,  add_setup,      add_run,   add_upload, add_repeat, add_diagnose, add_reproduce,
                             add_replay, add_bisect,     add_prove, add_brief,  add_status, add_mcp,      add_stress,
                             add_check,  add_quarantine, add_waive, add_undo,   add_owners, add_settings, add_token})
        add(program);
    });
  } catch (const std::exception& error) {
    std::fprintf(stderr, "deflake: %s\n", error.what());
    return failure;
  }
}
