#include "cli/flags.hpp"
#include "model/quarantine/decision.hpp"

namespace deflake::cli {

// Takes the place of serve.cpp in the client-only build.
void add_server_commands(CLI::App& app, Action& action) {
  for (const auto* name : {"serve", "backup", "copy"}) {
    app.add_subcommand(name)->group("")->allow_extras()->callback([name, &action] {
      action = [name] {
        return fail(Errc::unsupported, "this build is only the client. `deflake {}` is in the full package", name);
      };
    });
  }
}

}  // namespace deflake::cli
