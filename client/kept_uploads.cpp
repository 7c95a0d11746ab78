#include "client/kept_uploads.hpp"

#include <fstream>

#include <nlohmann/json.hpp>

#include "client/ci.hpp"
#include "client/context.hpp"
#include "client/terminal.hpp"
#include "util/json.hpp"
#include "wire/answer.hpp"

namespace deflake::client {
namespace {

KeptUpload read_head(const fs::path& path) {
  std::string line;
  std::ifstream file{path, std::ios::binary};
  std::getline(file, line);
  try {
    const auto head = nlohmann::json::parse(line);
    return {path,
            head.at("server"),
            head.at("project"),
            {"POST", "/runs", head.at("query").get<Parameters>(), "", head.at("key")}};
  } catch (const nlohmann::json::exception&) {
    return {.path = path, .damage = file.is_open() ? "it is damaged" : "it cannot be read"};
  }
}

// This job's token would make another build's upload count for this one's change.
bool is_of_this_build(const KeptUpload& upload) {
  auto here = detect_ci(variable).value_or(CiJob{}).run;
  auto there = upload.request.query;
  return !here["ci_run"].empty() && here["ci_run"] == there["ci_run"];
}

Reply send_kept(KeptUpload& upload, const Options& target) {
  const auto bytes = read_bytes(upload.path);
  if (!bytes) return {.error = bytes.error().detail};
  if (!upload.damage.empty()) return {400, "", upload.damage};
  auto request = upload.request;
  request.body = bytes->substr(bytes->find('\n') + 1);
  auto reply = Connection{target, upload.project}.send(request);
  if (reply.ok() && !wire::parse_answer(reply.body)) reply.error = "the answer is not deflake's";
  return reply;
}

}  // namespace

std::string KeptUpload::id() const {
  const auto name = path.stem().string();
  return name.substr(name.find('-') + 1, 8);
}

bool keep_upload(const fs::path& cache, const Connection& connection, const Request& request) {
  const nlohmann::json head{{"server", connection.server()},
                            {"project", connection.project()},
                            {"query", request.query},
                            {"key", request.idempotency_key}};
  const auto name = fmt::format("{:015}-{}.upload", wall_clock().time_since_epoch().count(), request.idempotency_key);
  return write_bytes(cache / "pending" / name, json_text(head) + "\n" + request.body);
}

std::vector<KeptUpload> kept_uploads(const Options& options) {
  std::set<fs::path> paths;
  std::error_code none_yet;
  for (const auto& entry : fs::directory_iterator{cache_folder(options) / "pending", none_yet}) {
    if (is_among(entry.path().extension().string(), {".upload", ".refused"})) paths.insert(entry.path());
  }
  std::vector<KeptUpload> uploads;
  for (const auto& path : paths) {
    auto upload = read_head(path);
    if (!upload.damage.empty() || options.project.empty() || upload.project == options.project)
      uploads.push_back(std::move(upload));
  }
  return uploads;
}

Result<std::int64_t> drop_kept_uploads(const Options& options, const Words& ids) {
  auto uploads = kept_uploads(options);
  for (const auto& id : ids) {
    if (id != "all" && std::ranges::count(uploads, id, &KeptUpload::id) == 0)
      return fail(Errc::not_found, "no kept upload has the id {}. `deflake flush --list` shows them", quote(id));
  }
  if (std::ranges::count(ids, "all") == 0)
    std::erase_if(uploads, [&](const KeptUpload& upload) { return std::ranges::count(ids, upload.id()) == 0; });
  for (const auto& upload : uploads) fs::remove(upload.path);
  return std::ssize(uploads);
}

Flushed send_kept_uploads(const Options& options) {
  Flushed flushed;
  std::set<std::string> down;
  for (auto& upload : kept_uploads(options)) {
    if (upload.is_refused()) continue;
    auto target = options;
    if (target.server.empty()) target.server = upload.server;
    target.as_this_job = is_of_this_build(upload);
    if (down.contains(target.server)) {
      ++flushed.left;
      continue;
    }
    const auto reply = send_kept(upload, target);
    std::error_code ignored;
    ++(reply.ok() ? flushed.sent : flushed.left);
    if (reply.ok()) {
      fs::remove(upload.path, ignored);
      continue;
    }
    // One that lacks only the right token waits for that.
    const bool is_final = !reply.may_succeed_later() && !reply.is_denial();
    if (is_final) fs::rename(upload.path, fs::path{upload.path}.replace_extension(".refused"), ignored);
    if (upload.damage.empty() && (reply.status == 0 || reply.status >= 500)) down.insert(target.server);
    say_error(fmt::format("{} was not sent: {}", upload.path.string(), reply.error));
  }
  return flushed;
}

}  // namespace deflake::client
