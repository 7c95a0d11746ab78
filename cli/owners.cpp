#include <string>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "client/connection.hpp"
#include "client/context.hpp"
#include "client/files.hpp"
#include "client/terminal.hpp"
#include "model/ids.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

// Where GitHub and GitLab look, from this folder or the nearest above it that has one.
Result<std::string> find_code_owners() {
  for (auto folder = fs::current_path();; folder = folder.parent_path()) {
    for (const auto* place : {".github", ".", "docs", ".gitlab"}) {
      if (const auto path = folder / place / "CODEOWNERS"; fs::is_regular_file(path))
        return path.lexically_normal().string();
    }
    if (fs::exists(folder / ".git") || folder == folder.parent_path())
      return fail(Errc::not_found, "there is no CODEOWNERS here, nor in .github, docs or .gitlab. Name the file");
  }
}

}  // namespace

Result<int> upload_owners(const Options& options) {
  const auto path = options.file.empty() ? find_code_owners() : options.file;
  if (!path) return fail(path.error());
  auto content = read_bytes(*path);
  if (!content) return fail(content.error());
  Connection connection{options, project_name(options)};
  const auto body = connection.call({"PUT", "/owners", {{"root", options.root}}, std::move(*content)});
  if (!body) return fail(body.error().code, "{}: {}", *path, body.error().detail);
  const auto answer = nlohmann::json::parse(*body);
  for (const auto& warning : answer.at("warnings")) say_warning(warning.get<std::string>());
  options.json ? say_json(answer.dump())
               : say(fmt::format("Project {} has {} of ownership, from {}", connection.project(),
                                 count_of(answer.at("rules"), "rule"), *path));
  return success;
}

}  // namespace deflake::cli
