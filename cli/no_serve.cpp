#include "cli/command.hpp"

namespace deflake::cli {

// Stands in for serve.cpp in the client-only build.
void add_serve(Command& program) {
  for (const auto* name : {"serve", "backup", "copy"}) {
    program.hidden(name).does([name] {
      return fail(Errc::unsupported, "this build is only the client. `deflake {}` is in the full package", name);
    });
  }
}

}  // namespace deflake::cli
