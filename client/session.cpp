#include "client/session.hpp"

#include "client/claims.hpp"
#include "client/context.hpp"
#include "client/kept_uploads.hpp"
#include "client/naming.hpp"
#include "client/terminal.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/verdicts/offline.hpp"
#include "model/runs/folder.hpp"
#include "model/runs/run_parameters.hpp"
#include "util/json.hpp"
#include "wire/client_list.hpp"
#include "wire/door.hpp"

namespace deflake::client {
namespace {

constexpr double share_of_time_for_the_list = 0.3;

std::optional<ClientList> read_cached_list(const fs::path& path, const std::string& platform) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  if (error || fs::file_time_type::clock::now() - written >= std::chrono::days{1}) return std::nullopt;
  auto list = wire::parse_client_list(read_bytes(path).value_or(""), platform);
  if (list) detectors::drop_expired(*list, wall_clock());
  return list;
}

std::optional<detectors::RanTests> read_usual_tests(const fs::path& path) {
  try {
    return nlohmann::json::parse(read_bytes(path).value_or("")).get<detectors::RanTests>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

// From the server, or else from the `cache` folder if that has one under a day old. A warning says which.
std::optional<ClientList> fetch_list(Connection& connection, const fs::path& cache, const Parameters& run) {
  const auto platform = to_lower(trim(run.at("platform")));
  Request request{.path = "/disabled", .query = {{"format", "client"}, {"platform", platform}}};
  std::string job;
  for (const auto* name : {"variant", "job", "shard"}) {
    if (run.contains(name)) job += fmt::format("{}={}\t", name, request.query[name] = run.at(name));
  }
  // Without a platform, the project's job rules may give each job another list.
  const auto whose = platform == "default" && run.contains("job") ? platform + " " + run.at("job") : platform;
  const auto key = digest_of(connection.project(), whose);
  const auto path = cache / fmt::format("list-{:016x}", key.low);
  const auto size_path = cache / fmt::format("size-{:016x}", digest_of(key, job).low);
  const auto reply = connection.send(request, share_of_time_for_the_list);
  auto sent = reply.ok() ? wire::parse_client_list(reply.body, platform) : std::nullopt;
  if (sent && !sent->stale) {
    write_bytes(path, reply.body);
    write_bytes(size_path, std::to_string(sent->usual_tests));
    return sent;
  }
  auto list = read_cached_list(path, platform);
  if (sent && (!list || list->version <= sent->version)) list = sent;
  if (list) {
    const auto size =
        sent && sent->usual_tests > 0 ? sent->usual_tests : parse_integer(read_bytes(size_path).value_or(""));
    list->usual_tests = size.value_or(0);
    list->stale = !size;
  }
  if (sent) {
    say_warning(fmt::format("{} is without its database, so the disable list may be stale", connection.server()));
    return list;
  }
  say_warning(fmt::format("no disable list from {}: {}. {}", connection.server(),
                          reply.ok() ? "its answer is not deflake's" : reply.error,
                          list ? "Using the cached one" : "None under a day old is cached"));
  return list;
}

}  // namespace

Session::Session(const Options& options, Parameters parameters)
    : cache_{cache_folder(options)},
      connection_{options, project_name(options)},
      secrets_{secrets_in(environment(), options.token)} {
  run = std::move(parameters);
}

const std::optional<ClientList>& Session::list() {
  if (!list_) list_ = fetch_list(connection_, cache_, run);
  if (*list_ && run.contains("fixes")) run["fixes"] = with_own_keys_as_numbers(run["fixes"], **list_);
  if (*list_ && run.contains("folder")) (*list_)->narrow_to(folder_at(run.at("folder")));
  return *list_;
}

fs::path Session::path_for_job(std::string_view kind, std::string_view change) const {
  auto key = digest_of(connection_.project());
  for (const auto* name : {"platform", "variant", "job", "shard", "folder"})
    key = digest_of(key, run.contains(name) ? run.at(name) : "");
  return cache_ / fmt::format("{}-{:016x}", kind, (change.empty() ? key : digest_of(key, change)).low);
}

fs::path Session::findings_path() const {
  const auto change = parse_run(run, wall_clock()).value().change;
  return path_for_job("findings", change.pr ? fmt::format("#{}", *change.pr) : change.branch);
}

std::vector<DoorFinding> Session::kept_findings() const {
  try {
    const auto kept = wire::Json::parse(read_bytes(findings_path()).value_or(""));
    auto findings = wire::findings_from(kept.at("findings"));
    if (kept.at("push") == parse_run(run, wall_clock()).value().edited_push()) return findings;
    for (auto& finding : findings) finding.passes = finding.passes_needed = 0;
    return findings;
  } catch (const wire::Json::exception&) {
    return {};
  }
}

void Session::keep_findings(std::vector<DoorFinding> findings) const {
  if (findings.empty()) return;
  // This run may not have come to all of their tests.
  for (auto& earlier : kept_findings()) {
    const auto is_it = [&](const DoorFinding& one) {
      return one.test.suite == earlier.test.suite && one.test.name == earlier.test.name;
    };
    if (std::ranges::none_of(findings, is_it)) findings.push_back(std::move(earlier));
  }
  std::erase_if(findings, std::not_fn(&DoorFinding::blocks));
  write_bytes(findings_path(), wire::dump({{"push", parse_run(run, wall_clock()).value().edited_push()},
                                           {"findings", wire::findings_json(findings, {})}}));
}

void Session::keep_usual_tests(const std::vector<File>& files) const {
  if (parse_run(run, wall_clock()).value().chose_its_tests()) return;
  if (const auto report = read_files(files, run))
    write_bytes(usual_tests_path(), json_text(nlohmann::json(detectors::tests_that_ran(*report))));
}

Seconds Session::usual_duration(std::span<const Test> tests) {
  const auto ask = [&](const Request& request) {
    const auto reply = connection_.send(request, share_of_time_for_the_list);
    return reply.ok() ? nlohmann::json::parse(reply.body) : nlohmann::json::object();
  };
  const auto longest = [](double& most, const nlohmann::json& item) {
    if (item.contains("duration") && item["duration"].is_number())
      most = std::max(most, item["duration"].get<double>());
  };
  const auto none = nlohmann::json::array();
  double sum = 0;
  if (tests.empty()) {
    const auto job = run.contains("job") ? nlohmann::json(run.at("job")) : nlohmann::json{};
    for (const auto& earlier :
         ask({.path = "/runs", .query = {{"ok", "true"}, {"limit", "200"}}}).value("items", none)) {
      if (earlier.value("job", nlohmann::json{}) == job) longest(sum, earlier);
    }
  }
  for (const auto& test : tests.first(std::min<std::size_t>(tests.size(), 20))) {
    const auto known = find_test(
        connection_, {test.name, test.suite, run.contains("folder") ? folder_at(run.at("folder"), test.folder) : ""});
    if (!known) continue;
    double most = 0;
    for (const auto& platform : ask({.path = fmt::format("/tests/{}/history", known->id)}).value("platforms", none)) {
      for (const auto& cell : platform.value("cells", none)) longest(most, cell);
    }
    sum += most;
  }
  return Seconds{sum};
}

Result<wire::Answer> Session::judge_here(const std::vector<File>& files) {
  const auto report = read_files(files, run);
  if (!report) return fail(report.error());
  return wire::Answer{detectors::judge_offline(parse_run(run, wall_clock()).value(), *report,
                                               list().value_or(ClientList{.stale = true}),
                                               read_usual_tests(usual_tests_path()), kept_findings())};
}

Result<wire::Answer> Session::preview(const std::vector<File>& written) {
  const auto files = without_secrets(written, secrets_, run);
  const auto reply = connection_.send({"POST", "/verdicts", run, pack(files)}, 0.3);
  if (auto answer = reply.ok() ? wire::parse_answer(reply.body) : std::nullopt) return std::move(*answer);
  return judge_here(files);
}

Result<wire::Answer> Session::submit(const std::vector<File>& written) {
  const auto files = without_secrets(written, secrets_, run);
  const Request request{"POST", "/runs", run, pack(files), random_key()};
  const auto reply = connection_.send(request);
  if (auto answer = reply.ok() ? wire::parse_answer(reply.body) : std::nullopt) {
    if (list_ && answer->run.ok && !answer->run.unstable_issue) keep_usual_tests(files);
    keep_findings(answer->findings);
    return std::move(*answer);
  }
  auto answer = judge_here(files);
  if (!answer) return answer;
  keep_findings(answer->findings);
  lost_ = !reply.may_succeed_later() || !keep_upload(cache_, connection_, request);
  say_warning(fmt::format("{} did not store the run: {}. It is judged here{}", connection_.server(),
                          reply.ok() ? "its answer is not deflake's" : reply.error,
                          lost_ ? ", and not kept" : ", and kept for `deflake flush`"));
  return answer;
}

}  // namespace deflake::client
