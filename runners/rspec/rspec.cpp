#include "runners/request.hpp"
#include "runners/table.hpp"

namespace deflake::runners::rspec {
namespace {

// RSpec's own filters take positions, or parts of descriptions in any file. So a plugin selects.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  auto options = "--require " + shell_word(command.write("deflake_rspec.rb", plugin("deflake_rspec.rb")));
  if (const auto seed = task.selection.seed(SeedKind::order)) options += fmt::format(" --seed {}", *seed);
  command.replace_variable("SPEC_OPTS", join_present({command.variable("SPEC_OPTS"), options}, " "));
  write_request(task, command, {{"options", options}});
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "rspec",
          .programs = {"rspec"},
          .runtime = {"ruby", "ruby", "--version", R"(ruby (\d+\.\d+))"},
          .halts_scripts = true,
          .needs_our_report = true,
          .abilities = {.sets_order = true},
          .plan = plan,
          .usual_command = {"bundle", "exec", "rspec"},
          .claims = [](const Test& test) { return test.file.ends_with("_spec.rb"); }};
}

}  // namespace deflake::runners::rspec
