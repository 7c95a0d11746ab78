#pragma once

#include "client/files.hpp"

namespace deflake::client {

// The git checkout that holds the working directory; within a submodule, the outermost. Where there is none, or git
// cannot tell, the answers are empty.
class Checkout {
 public:
  Checkout();

  const fs::path& root() const { return root_; }
  const std::string& commit() const { return commit_; }
  const std::string& tree() const { return tree_; }
  // From the commit itself, since a shallow clone hides them from git's other commands.
  const Words& parents() const { return parents_; }

  // Its first parent, that one's, and so on, as far as the clone has them.
  Words ancestors(std::size_t most) const;
  std::string message() const;
  std::string branch() const;
  std::string origin() const;
  std::string default_branch() const;
  // The commit's full hash, if the checkout has it.
  std::string resolve(const std::string& name) const;
  // Whether the commit is the tip of something that was fetched, and so was not made here.
  bool is_fetched() const;
  // The newest commit that this one shares with any of those.
  std::string fork_point(const Words& others) const;
  // A hash of the changes to tracked files and submodules. Untracked files are left out, as most are a run's output.
  std::string edits() const;
  // The nearest folder of this one that git tracks, from the root, so that a build folder is none of its own.
  std::string folder_of(const fs::path& directory) const;

  bool is_shallow() const;
  // A path is empty on the side that lacks the file.
  struct Difference {
    std::string old_path;
    std::string new_path;
    bool same_content = false;
  };
  // How the tracked files differ from those of a commit, with the renames that git recognises.
  std::vector<Difference> differences_from(const std::string& commit) const;
  std::string content_at(const std::string& commit, const std::string& path) const;
  // Writes a commit's files into `folder`/files, and changes nothing in the checkout or its repository.
  bool copy_files(const std::string& commit, const fs::path& folder) const;

  // Files that git neither tracks nor ignores.
  std::set<std::string> untracked_files() const;
  // The path from its root to the working folder, and empty there.
  std::string working_folder() const;

  // The trimmed output of a git command at its root.
  std::string git(Words words) const;

 private:
  fs::path root_;
  std::string commit_;
  std::string tree_;
  Words parents_;
};

}  // namespace deflake::client
