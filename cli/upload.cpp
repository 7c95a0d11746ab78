#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "client/context.hpp"
#include "client/session.hpp"
#include "client/terminal.hpp"
#include "client/test_command.hpp"
#include "reports/file.hpp"

namespace deflake::cli {
namespace {

// So that a report gets the same variant whether `run` or `upload` sends it.
std::string runtime_of(const std::vector<File>& files) {
  for (const auto& file : files) {
    if (const auto read = reports::read_file(file.bytes, {})) return runtime_of_producer(read->dialect->producer);
  }
  return "";
}

}  // namespace

Result<int> upload(const Options& options) {
  const auto files = read_named_files(options.reports);
  if (!files) return fail(files.error());
  // What a native report says of its own run comes before what we could find out.
  const auto report = read_files(*files, options.run);
  if (!report) return fail(Errc::invalid, "{}", report.error().detail);
  auto given = options;
  given.run.insert(report->parameters.begin(), report->parameters.end());
  auto parameters = describe_run(given, given.run.contains("variant") ? "" : runtime_of(*files));
  if (!parameters) return fail(parameters.error());

  Session session{options, std::move(*parameters)};
  if (options.gate) session.list();
  const auto verdict = session.submit(*files);
  if (!verdict) return fail(Errc::invalid, "{}", verdict.error().detail);
  options.json ? say_json(verdict->json) : show_verdict(*verdict);
  return (options.gate ? verdict->ok : !session.lost()) ? success : failure;
}

}  // namespace deflake::cli
