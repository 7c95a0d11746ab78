#include "client/cache.hpp"

#include <nlohmann/json.hpp>

#include "client/context.hpp"
#include "client/process.hpp"
#include "client/terminal.hpp"
#include "util/digest.hpp"
#include "util/json.hpp"
#include "util/text.hpp"
#include "wire/client_list.hpp"

namespace deflake::cli {
namespace {

constexpr double share_of_time_for_the_list = 0.3;

fs::path cache_folder(const Options& options) {
  if (!options.cache_dir.empty()) return options.cache_dir;
  if (const auto usual = variable("XDG_CACHE_HOME"); !usual.empty()) return fs::path{usual} / "deflake";
  if (const auto home = variable("HOME"); !home.empty()) return fs::path{home} / ".cache" / "deflake";
  return ".deflake-cache";
}

std::optional<ClientList> cached_list(const fs::path& path, const std::string& platform) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  if (error || fs::file_time_type::clock::now() - written >= std::chrono::days{1}) return std::nullopt;
  auto list = wire::parse_client_list(read_bytes(path).value_or(""), platform);
  if (!list) return std::nullopt;
  std::erase_if(list->entries, [](const ClientList::Entry& entry) {
    const auto& manual = entry.listing.manual;
    return manual && manual->until && manual->until <= wall_clock();
  });
  return list;
}

}  // namespace

std::optional<ClientList> fetch_list(Connection& connection, const Options& options, const Parameters& run) {
  const auto platform = to_lower(trim(run.at("platform")));
  Request request{.path = "/disabled", .query = {{"format", "client"}, {"platform", platform}}};
  std::string job;
  for (const auto* name : {"variant", "job", "shard"}) {
    if (run.contains(name)) job += fmt::format("{}={}\t", name, request.query[name] = run.at(name));
  }
  // Without a platform, the project's job rules may give each job another list.
  const auto whose = platform == "default" && run.contains("job") ? platform + " " + run.at("job") : platform;
  const auto key = digest_of(connection.project(), whose);
  const auto path = cache_folder(options) / fmt::format("list-{:016x}", key.low);
  const auto size_path = cache_folder(options) / fmt::format("size-{:016x}", digest_of(key, job).low);
  const auto reply = connection.send(request, share_of_time_for_the_list);
  auto sent = reply.ok() ? wire::parse_client_list(reply.body, platform) : std::nullopt;
  if (sent && !sent->stale) {
    write_bytes(path, reply.body);
    write_bytes(size_path, std::to_string(sent->usual_tests));
    return sent;
  }
  auto list = cached_list(path, platform);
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

bool keep_upload(const Options& options, const KeptUpload& upload) {
  const auto& request = upload.request;
  const nlohmann::json head{{"server", upload.server},
                            {"project", upload.project},
                            {"query", request.query},
                            {"key", request.idempotency_key}};
  const auto name = fmt::format("{:015}-{}.upload", wall_clock().time_since_epoch().count(), request.idempotency_key);
  return write_bytes(cache_folder(options) / "pending" / name, json_text(head) + "\n" + request.body);
}

std::vector<fs::path> kept_uploads(const Options& options) {
  std::vector<fs::path> paths;
  std::error_code none_yet;
  for (const auto& entry : fs::directory_iterator{cache_folder(options) / "pending", none_yet}) {
    if (entry.path().extension() == ".upload") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

Result<KeptUpload> load_upload(const fs::path& path) {
  const auto bytes = read_bytes(path);
  if (!bytes) return fail(bytes.error());
  std::string_view body = *bytes;
  try {
    const auto head = nlohmann::json::parse(take_line(body));
    return KeptUpload{head.at("server"),
                      head.at("project"),
                      {"POST", "/runs", head.at("query").get<Parameters>(), std::string{body}, head.at("key")}};
  } catch (const nlohmann::json::exception&) {
    return fail(Errc::invalid, "it is damaged");
  }
}

}  // namespace deflake::cli
