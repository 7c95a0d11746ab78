#pragma once

#include "model/trackers/commit_status.hpp"

namespace deflake::detectors {

// Its state and reason. A verdict without jobs is that of a commit on which nothing has reported.
CommitStatus status_for(const CommitVerdict& verdict);

// Whether a forge could have such a commit, and the run may ask for a status on it.
bool asks_for_status(const Run& run);

// What a forge was last told of a commit or a pipeline.
struct PostedStatus {
  std::string text;             // A digest of it.
  std::optional<Status> state;  // Nullopt before the first, and where a request got no answer.
  TimePoint time;               // Zero before the first.
  TimePoint repeat_at;          // Unless zero. A request that got no answer may yet arrive, and undo a later one.
};

enum class Posting { none, later, lesser, urgent };
// A pending status that would only say something else waits for a `gap`, or forty shards would make forty.
Posting need_to_post(const PostedStatus& posted, const PostedStatus& wanted, Duration gap);
// A request that got no answer has arrived within `patience`, if ever.
PostedStatus after_posting(const PostedStatus& before, PostedStatus posted, Duration patience);

// Nullopt for a test without a file. `trace` is the failure's, in which its line is looked for.
std::optional<Annotation> annotation_for(const Test& test, std::string_view message, std::string_view trace);

}  // namespace deflake::detectors
