#include "client/checkout.hpp"

#include "client/process.hpp"

namespace deflake::client {

Checkout::Checkout() : root_{"."} {
  root_ = git({"rev-parse", "--show-toplevel"});
  for (std::string outer; !(outer = git({"rev-parse", "--show-superproject-working-tree"})).empty();) root_ = outer;
  commit_ = resolve("HEAD");
  const auto object = commit_.empty() ? "" : git({"cat-file", "commit", commit_});
  std::string_view rest = object;
  for (auto line = take_line(rest); !line.empty(); line = take_line(rest)) {
    if (consume(line, "tree ")) tree_ = line;
    if (consume(line, "parent ")) parents_.emplace_back(line);
  }
}

std::string Checkout::git(Words words) const {
  if (root_.empty()) return "";
  words.insert(words.begin(), {"git", "--no-optional-locks", "--literal-pathspecs", "-C", root_.string()});
  return output_of(words).value_or("");
}

std::string Checkout::message() const { return git({"log", "-1", "--format=%B"}); }
std::string Checkout::branch() const { return git({"symbolic-ref", "--quiet", "--short", "HEAD"}); }
std::string Checkout::origin() const { return git({"config", "remote.origin.url"}); }

Words Checkout::ancestors(std::size_t most) const {
  if (parents_.empty()) return {};
  const auto listed =
      git({"rev-list", "--first-parent", "--skip=1", fmt::format("--max-count={}", most), "HEAD", "--"});
  const auto hashes = split(listed, "\n");
  return hashes.empty() ? Words{parents_.front()} : Words{hashes.begin(), hashes.end()};
}

std::string Checkout::default_branch() const {
  const auto name = git({"symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"});
  return name.substr(name.find('/') + 1);
}

std::string Checkout::resolve(const std::string& name) const {
  return name.empty() || name.starts_with('-') ? "" : git({"rev-parse", "--quiet", "--verify", name + "^{commit}"});
}

bool Checkout::is_fetched() const {
  return !git({"for-each-ref", "--count=1", "--points-at=HEAD", "refs/remotes", "refs/pull"}).empty();
}

std::string Checkout::fork_point(const Words& others) const {
  Words words{"merge-base", "HEAD"};
  for (const auto& other : others) {
    if (auto commit = resolve(other); !commit.empty()) words.push_back(std::move(commit));
  }
  return words.size() > 2 ? git(words) : "";
}

std::string Checkout::edits() const {
  const auto diff = git({"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--binary", "--submodule=diff",
                         "--ignore-submodules=untracked", "HEAD", "--"});
  return diff.empty() ? "" : fmt::format("{:012x}", digest_of(diff).low >> 16U);
}

std::string Checkout::folder_of(const fs::path& directory) const {
  std::error_code ignored;
  auto folder = commit_.empty() ? fs::path{} : fs::relative(directory, root_, ignored);
  if (folder.empty() || *folder.begin() == "..") return "";
  while (!folder.empty() && folder != "." && git({"ls-tree", "HEAD", "--", folder.generic_string()}).empty())
    folder = folder.parent_path();
  const auto path = folder.empty() ? "." : folder.generic_string();
  return is_plain_text(path) && path.size() <= 500 ? path : "";
}

std::set<std::string> Checkout::untracked_files() const {
  const auto listed = git({"ls-files", "--others", "--exclude-standard", "-z"});
  const auto paths = split(listed, {"\0", 1});
  return {paths.begin(), paths.end()};
}

std::string Checkout::working_folder() const {
  const auto folder = root_.empty() ? "." : fs::relative(".", root_).generic_string();
  return folder == "." ? "" : folder;
}

bool Checkout::is_shallow() const { return git({"rev-parse", "--is-shallow-repository"}) == "true"; }

std::vector<Checkout::Difference> Checkout::differences_from(const std::string& commit) const {
  const auto listed =
      git({"diff", "--no-ext-diff", "--name-status", "-z", "--find-renames", "--ignore-submodules", commit, "--"});
  std::string_view rest = listed;
  const auto next = [&] {
    std::string field{rest.substr(0, rest.find('\0'))};
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
  };
  std::vector<Difference> differences;
  while (!rest.empty()) {
    const auto status = next();
    const auto path = next();
    differences.push_back({status == "A" ? "" : path,
                           status.starts_with('R') ? next()
                           : status == "D"         ? ""
                                                   : path,
                           status == "R100"});
  }
  return differences;
}

std::string Checkout::content_at(const std::string& commit, const std::string& path) const {
  return git({"cat-file", "blob", fmt::format("{}:{}", commit, path)});
}

bool Checkout::copy_files(const std::string& commit, const fs::path& folder) const {
  fs::create_directory(folder / "files");
  const Launch launch{{"git", "-C", root_.generic_string(), "--work-tree", (folder / "files").generic_string(),
                       "read-tree", "--reset", "-u", "--no-recurse-submodules", commit},
                      {{"GIT_INDEX_FILE", (folder / "index").generic_string()}}};
  return run_process(launch, {.output = [](std::string_view /*piece*/) {}, .background = true}).code == 0;
}

}  // namespace deflake::client
