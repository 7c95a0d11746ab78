#pragma once

#include "model/trackers/commit_status.hpp"
#include "model/trackers/outbox.hpp"

namespace deflake::bot {

constexpr auto status_name = "deflake";

struct OpenPull {
  PushedCommit head;
  std::string pipeline;  // Its newest, where a status belongs to one and that is known.
};

// Where the forge looks for a status.
struct StatusPlace {
  std::string commit;  // Whose verdict belongs there.
  std::string pipeline;
};

// The part of a forge that has pull requests and commits. All that fails throws DeliveryError.
class CodeHost {
 public:
  virtual ~CodeHost() = default;

  // Its newest commit. Nullopt where there is no such pull request.
  virtual std::optional<std::string> head_of(std::int64_t pull) = 0;
  // Of a pull request. False where it is gone.
  virtual bool edit_comment(std::int64_t pull, std::int64_t id, const std::string& body) = 0;
  // The thirty or so that changed last, or all.
  virtual std::vector<OpenPull> open_pulls(bool all) = 0;

  // Nullopt where no status can stand for that commit, or none may yet.
  virtual std::optional<StatusPlace> place_for(const PushedCommit& pushed, bool /*has_runs*/) {
    return StatusPlace{pushed.commit};
  }
  // False where the forge does not have the commit.
  virtual bool post_status(const StatusPlace& place, const CommitStatus& status) = 0;
};

}  // namespace deflake::bot
