#include <algorithm>

#include "client/adapters/adapter.hpp"
#include "model/trackers/outbox.hpp"
#include "util/text.hpp"

namespace deflake::cli {

Result<Plan> plan_nextest(const Task& task) {
  const auto& selection = task.selection;
  Editor command{task};
  // By default nextest stops at the first failure, and excusing that would pass the tests that never ran.
  command.take({"--max-fail"});
  std::erase_if(command.launch.words, [](const std::string& word) {
    return is_among(word, {"--fail-fast", "--no-fail-fast"});
  });
  command.add({"--no-fail-fast"});
  if (task.add_report) {
    const auto config = fmt::format("[profile.default.junit]\npath = '{}'\n", command.report("nextest.xml"));
    command.add({"--tool-config-file", "deflake:" + command.write("nextest.toml", config)});
    // Where the repository's own config asks for a report, that wins.
    command.plan.reports.emplace_back("target/nextest/**/*.xml");
  }
  if (!selection.is_only() && !selection.is_except()) return command.finish();
  const auto own = command.take({"-E", "--filterset", "--filter-expr"});
  auto filter = (selection.is_only() ? selection_of : exclusion_of)(Runner::nextest, selection.tests);
  if (selection.is_only()) command.take({"--partition"});
  if (selection.is_except() && !own.empty()) filter += fmt::format(" & (({}))", join(own, ") | ("));
  if (const auto fits = check_argument_size(Runner::nextest, filter); !fits) return fail(fits.error());
  command.add({"-E", filter});
  return command.finish();
}

}  // namespace deflake::cli
