#pragma once

#include <array>
#include <map>
#include <stdexcept>
#include <vector>

#include "model/ids.hpp"
#include "util/time.hpp"

namespace deflake {

enum class TaskKind { decision, issue, pull, message, status };
constexpr auto names_of(TaskKind /*unused*/) {
  return std::to_array<std::string_view>({"decision", "issue", "pull", "message", "status"});
}

// One piece of outgoing work.
struct Task {
  TaskKind kind = TaskKind::decision;
  std::int64_t subject = 0;  // The decision's id, the number of the issue or pull request, or the payload's digest.
  std::string payload;
  TimePoint created;
  TimePoint not_before;
  std::int64_t id = 0;
  std::int64_t attempts = 0;  // Counted before each is made, so that above 0 an earlier one may have taken effect.
};

// A tracker, or a destination of notifications.
struct Channel {
  std::string name;
  DecisionId last_decision;  // Up to these, all that is to be done is among its tasks.
  RunId last_run;
  std::int64_t failures = 0;  // In a row.
  TimePoint paused_until;
  std::optional<TimePoint> last_success;
  std::string last_error;
  std::optional<TimePoint> last_error_time;
};

struct ChannelStatus {
  Channel channel;
  std::int64_t waiting = 0;
  std::int64_t retrying = 0;               // Among those.
  Duration lag{};                          // How long the oldest has waited.
  std::optional<TimePoint> last_delivery;  // A success may be no more than a reading.

  bool is_failing() const { return channel.failures > 0 || retrying > 0; }
};

// What changes in a channel at once.
struct OutboxChange {
  std::optional<Channel> channel;
  std::vector<Task> added;  // An issue, a pull request or a status that is due by then is not added again.
  std::vector<Task> changed;
  std::vector<Task> done;
  std::map<std::string, std::string> notes;
  std::optional<TimePoint> delivered;
};

// A commit that a forge may look at: a pull request's head, a merge queue's own, or a branch's.
struct PushedCommit {
  std::string commit;
  std::optional<std::int64_t> pr;

  friend bool operator==(const PushedCommit&, const PushedCommit&) = default;
};

// What came of a message that a person had sent to try a channel.
struct TestMessage {
  bool delivered = false;
  std::string answer;
};

// Outgoing work could not be done now. Its text is shown to a project's readers, so it holds no secret.
struct DeliveryError : std::runtime_error {
  enum class Reach { channel, task };

  explicit DeliveryError(const std::string& what, Reach its_reach = Reach::channel, TimePoint wait_until = {})
      : std::runtime_error{what}, reach{its_reach}, not_before{wait_until} {}

  Reach reach;
  TimePoint not_before;
};

}  // namespace deflake
