#include "cli/flags.hpp"
#include "cli/printing.hpp"

namespace deflake::cli {
namespace {

struct OwnersOptions : AskOptions {
  std::string file;
  std::string root;
};

// Where GitHub and GitLab look, from this folder or the nearest above it that has one.
Result<std::string> find_code_owners() {
  for (auto folder = std::filesystem::current_path();; folder = folder.parent_path()) {
    for (const auto* within : {".github", ".", "docs", ".gitlab"}) {
      if (const auto path = folder / within / "CODEOWNERS"; std::filesystem::is_regular_file(path))
        return path.lexically_normal().string();
    }
    if (std::filesystem::exists(folder / ".git") || folder == folder.parent_path())
      return fail(Errc::not_found, "there is no CODEOWNERS here, nor in .github, docs or .gitlab. Name the file");
  }
}

Result<int> upload_owners(const OwnersOptions& options) {
  const auto path = options.file.empty() ? find_code_owners() : options.file;
  if (!path) return fail(path.error());
  auto content = client::read_bytes(*path);
  if (!content) return fail(content.error());
  auto connection = options.connect();
  const auto answer = ask(connection, {"PUT", "/owners", {{"root", options.root}}, std::move(*content)});
  if (!answer) return fail(answer.error().code, "{}: {}", *path, answer.error().detail);
  show_warnings(*answer);
  options.json ? say_json(answer->get<std::map<std::string, Json>>())  // Sorted by key.
               : say(fmt::format("Project {} has {} of ownership, from {}", connection.project(),
                                 count_of(answer->at("rules"), "rule"), *path));
  return success;
}

}  // namespace

void add_owners(Command& program) {
  auto command = program.subcommand("owners", "Upload the CODEOWNERS file, which gives tests their owners",
                                    "Run it in a job on trunk.");
  auto& options = command.does(upload_owners);
  command.option("FILE", &options.file, "Default: where GitHub and GitLab look");
  command.option("--root", &options.root, "The repository's folder from which the paths in reports start")
      .type("FOLDER");
  add_ask_flags(command, options);
}

}  // namespace deflake::cli
