#include "client/cached_list.hpp"

#include "client/terminal.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "wire/client_list.hpp"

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

}  // namespace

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

}  // namespace deflake::client
