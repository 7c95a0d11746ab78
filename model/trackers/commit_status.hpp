#pragma once

#include "model/verdicts/commit_verdict.hpp"

namespace deflake {

// A failure, at its place in the repository.
struct Annotation {
  std::string path;
  std::int64_t line = 1;
  std::string title;
  std::string message;
};

// What a forge shows on a commit, and can require for a merge.
struct CommitStatus {
  Status state = Status::pending;
  std::string reason;  // One short line.
  bool has_runs = false;

  std::string url;
  std::string summary;  // Markdown.
  std::vector<Annotation> annotations;
};

}  // namespace deflake
