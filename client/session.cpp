#include "client/session.hpp"

#include "client/cache.hpp"
#include "client/context.hpp"
#include "client/terminal.hpp"
#include "reports/read.hpp"

namespace deflake::cli {

Result<Report> read_files(const std::vector<File>& files, const Parameters& run) {
  return reports::read_upload(pack(files), {.repeat = ParameterReader{run}.integer("repeat", 1)});
}

Session::Session(const Options& options, Parameters parameters)
    : run{std::move(parameters)}, options_{options}, connection_{options, project_name(options)} {}

const std::optional<ClientList>& Session::list() {
  if (!list_) list_ = fetch_list(connection_, options_, run);
  return *list_;
}

Result<Verdict> Session::judge_here(const std::vector<File>& files) {
  return read_files(files, run).map([&](const Report& report) { return judge_offline(run, report, list()); });
}

Result<Verdict> Session::preview(const std::vector<File>& files) {
  const auto reply = connection_.send({"POST", "/verdicts", run, pack(files)}, 0.3);
  if (auto verdict = reply.ok() ? parse_verdict(reply.body) : std::nullopt) return std::move(*verdict);
  return judge_here(files);
}

Result<Verdict> Session::submit(const std::vector<File>& files) {
  const Request request{"POST", "/runs", run, pack(files), random_key()};
  const auto reply = connection_.send(request);
  if (auto verdict = reply.ok() ? parse_verdict(reply.body) : std::nullopt) return std::move(*verdict);
  auto verdict = judge_here(files);
  if (!verdict) return verdict;
  lost_ = reply.is_refusal() || !keep_upload(options_, {connection_.server(), connection_.project(), request});
  say_warning(fmt::format("{} did not store the run: {}. It is judged here{}", connection_.server(),
                          reply.ok() ? "its answer is not deflake's" : reply.error,
                          lost_ ? ", and not kept" : ", and kept for `deflake flush`"));
  lost_ |= reply.is_denial();  // Unlike an outage, this does not mend itself.
  return verdict;
}

}  // namespace deflake::cli
