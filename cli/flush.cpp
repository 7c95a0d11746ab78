#include <cstdint>
#include <set>
#include <string>

#include "cli/commands.hpp"
#include "client/cache.hpp"
#include "client/terminal.hpp"
#include "client/verdict.hpp"
#include "util/text.hpp"

namespace deflake::cli {

Result<int> flush(const Options& options) {
  std::int64_t sent = 0;
  std::int64_t left = 0;
  std::set<std::string> down;
  for (const auto& path : kept_uploads(options)) {
    const auto upload = load_upload(path);
    if (upload && !options.project.empty() && upload->project != options.project) continue;
    auto target = options;
    if (upload && target.server.empty()) target.server = upload->server;
    if (upload && down.contains(target.server)) {
      ++left;
      continue;
    }
    const auto reply =
        upload ? Connection{target, upload->project}.send(upload->request) : Reply{400, "", upload.error().detail};
    std::error_code ignored;
    if (reply.ok() && parse_verdict(reply.body)) {
      fs::remove(path, ignored);
      ++sent;
      continue;
    }
    ++left;
    // What can never be sent is set aside, and not tried again.
    if (reply.is_refusal()) fs::rename(path, fs::path{path}.replace_extension(".refused"), ignored);
    if (reply.status == 0 || reply.status >= 500) down.insert(target.server);
    say_error(
        fmt::format("{} was not sent: {}", path.string(), reply.ok() ? "the answer is not deflake's" : reply.error));
  }
  say(fmt::format("Sent {}{}", count_of(sent, "upload"), left > 0 ? fmt::format("; {} not sent", left) : ""));
  return left > 0 ? failure : success;
}

}  // namespace deflake::cli
