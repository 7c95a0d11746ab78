#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/connection.hpp"
#include "client/files.hpp"
#include "client/verdict.hpp"

namespace deflake::cli {

// Reads files as the server will.
Result<Report> read_files(const std::vector<File>& files, const Parameters& run);

// One run's dealings with the server. It always comes to a verdict: the server's, or else its own.
class Session {
 public:
  Session(const Options& options, Parameters parameters);

  // Asks once.
  const std::optional<ClientList>& list();

  // The verdict that these files would get. Nothing is stored.
  Result<Verdict> preview(const std::vector<File>& files);

  // Uploads them, or keeps them for `deflake flush`. An error means that they cannot be read.
  Result<Verdict> submit(const std::vector<File>& files);

  // Whether the last upload was refused, or is neither stored nor kept.
  bool lost() const { return lost_; }

  Connection& connection() { return connection_; }
  Parameters run;

 private:
  Result<Verdict> judge_here(const std::vector<File>& files);

  const Options& options_;
  Connection connection_;
  std::optional<std::optional<ClientList>> list_;
  bool lost_ = false;
};

}  // namespace deflake::cli
