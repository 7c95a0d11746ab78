#include "runners/request.hpp"

#include "util/json.hpp"

namespace deflake::runners {

void write_request(const Task& task, Editor& command, nlohmann::json more) {
  const auto& selection = task.selection;
  auto tests = nlohmann::json::array();
  for (const auto& test : selection.tests)
    tests.push_back({{"folder", test.folder}, {"file", test.file}, {"suite", test.suite}, {"name", test.name}});
  const auto seed = selection.seed(SeedKind::order);
  const auto* const mode = selection.is_only() ? "only" : "except";
  const bool halts = selection.is_only() && (task.runner_word == unseen || task.is_wrapped);
  more.update({{"mode", selection.is_all() ? "all" : mode},
               {"tests", tests},
               {"in_order", selection.in_order},
               {"order_seed", seed ? nlohmann::json(*seed) : nlohmann::json{}},
               {"cwd", std::filesystem::current_path().generic_string()},
               {"folder", command.launch_folder()},
               {"add_report", task.add_report},
               {"halts_script", halts},
               {"halts_anyway", halts && task.is_only_launch}});
  command.write("request.json", json_text(more));
}

}  // namespace deflake::runners
