#include "client/kept_uploads.hpp"

#include <nlohmann/json.hpp>

#include "client/context.hpp"
#include "client/terminal.hpp"
#include "util/json.hpp"
#include "wire/answer.hpp"

namespace deflake::client {
namespace {

struct KeptUpload {
  std::string server;
  std::string project;
  Request request;
};

std::set<fs::path> list_uploads(const fs::path& cache) {
  std::set<fs::path> paths;
  std::error_code none_yet;
  for (const auto& entry : fs::directory_iterator{cache / "pending", none_yet}) {
    if (entry.path().extension() == ".upload") paths.insert(entry.path());
  }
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

}  // namespace

bool keep_upload(const fs::path& cache, const Connection& connection, const Request& request) {
  const nlohmann::json head{{"server", connection.server()},
                            {"project", connection.project()},
                            {"query", request.query},
                            {"key", request.idempotency_key}};
  const auto name = fmt::format("{:015}-{}.upload", wall_clock().time_since_epoch().count(), request.idempotency_key);
  return write_bytes(cache / "pending" / name, json_text(head) + "\n" + request.body);
}

Flushed send_kept_uploads(const Options& options) {
  Flushed flushed;
  std::set<std::string> down;
  for (const auto& path : list_uploads(cache_folder(options))) {
    const auto upload = load_upload(path);
    if (upload && !options.project.empty() && upload->project != options.project) continue;
    auto target = options;
    if (upload && target.server.empty()) target.server = upload->server;
    if (upload && down.contains(target.server)) {
      ++flushed.left;
      continue;
    }
    const auto reply =
        upload ? Connection{target, upload->project}.send(upload->request) : Reply{400, "", upload.error().detail};
    std::error_code ignored;
    if (reply.ok() && wire::parse_answer(reply.body)) {
      fs::remove(path, ignored);
      ++flushed.sent;
      continue;
    }
    ++flushed.left;
    // What can never be sent is set aside, and not tried again.
    if (reply.is_refusal()) fs::rename(path, fs::path{path}.replace_extension(".refused"), ignored);
    if (reply.status == 0 || reply.status >= 500) down.insert(target.server);
    say_error(
        fmt::format("{} was not sent: {}", path.string(), reply.ok() ? "the answer is not deflake's" : reply.error));
  }
  return flushed;
}

}  // namespace deflake::client
