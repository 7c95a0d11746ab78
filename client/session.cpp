#include "client/session.hpp"

#include "client/cached_list.hpp"
#include "client/context.hpp"
#include "client/kept_uploads.hpp"
#include "client/terminal.hpp"
#include "detectors/verdicts/offline.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::client {

Session::Session(const Options& options, Parameters parameters)
    : cache_{cache_folder(options)}, connection_{options, project_name(options)} {
  run = std::move(parameters);
}

const std::optional<ClientList>& Session::list() {
  if (!list_) list_ = fetch_list(connection_, cache_, run);
  return *list_;
}

Result<wire::Answer> Session::judge_here(const std::vector<File>& files) {
  const auto report = read_files(files, run);
  if (!report) return fail(report.error());
  return wire::Answer{
      detectors::judge_offline(parse_run(run, wall_clock()).value(), *report, list().value_or(ClientList{}))};
}

Result<wire::Answer> Session::preview(const std::vector<File>& files) {
  const auto reply = connection_.send({"POST", "/verdicts", run, pack(files)}, 0.3);
  if (auto answer = reply.ok() ? wire::parse_answer(reply.body) : std::nullopt) return std::move(*answer);
  return judge_here(files);
}

Result<wire::Answer> Session::submit(const std::vector<File>& files) {
  const Request request{"POST", "/runs", run, pack(files), random_key()};
  const auto reply = connection_.send(request);
  if (auto answer = reply.ok() ? wire::parse_answer(reply.body) : std::nullopt) return std::move(*answer);
  auto answer = judge_here(files);
  if (!answer) return answer;
  lost_ = reply.is_refusal() || !keep_upload(cache_, connection_, request);
  say_warning(fmt::format("{} did not store the run: {}. It is judged here{}", connection_.server(),
                          reply.ok() ? "its answer is not deflake's" : reply.error,
                          lost_ ? ", and not kept" : ", and kept for `deflake flush`"));
  lost_ |= reply.is_denial();  // Unlike an outage, this does not mend itself.
  return answer;
}

}  // namespace deflake::client
