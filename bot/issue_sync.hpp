#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bot/forge.hpp"
#include "bot/issue_text.hpp"
#include "bot/worker.hpp"
#include "service/trackers/issues.hpp"

namespace deflake::bot {

struct IssueState {
  bool open = false;
  Claim claim;

  friend bool operator==(const IssueState&, const IssueState&) = default;
};

// What the bot remembers of an issue.
struct IssueMemory {
  std::string seen;                    // Its fingerprint when it was last dealt with.
  std::optional<IssueState> agreed;    // What it and the list last both said. Nullopt while it has no say.
  std::optional<IssueState> proposed;  // A change of ours that may have been made.
  std::optional<TimePoint> opened;     // Where the bot opened it.
  std::string replied;                 // The mark of the last reply.
  std::vector<std::string> owed;       // Remarks that are still to be made.
  std::set<std::string> said;          // What is said only once.
};

// The name of the note that holds it.
std::string issue_note(std::int64_t number);
// A note that says who gave the issue just this text. It speaks for no other text.
std::pair<std::string, std::string> editor_note(const Issue& issue, const std::string& editor);
std::string fingerprint_of(const Issue& issue);
Claim claim_of(const std::vector<Listing>& entries);

// Keeps issues and the list in step. An issue is compared with what was last agreed: what differs there is a person's
// change, and goes to the list if they may write. Then the issue is made to say what the list says.
class IssueSync {
 public:
  IssueSync(const Worker& worker, Forge& forge) : worker_{worker}, forge_{forge} {}

  // Returns false where the issue is gone.
  bool sync(std::int64_t number);

  IssueMemory recall(std::int64_t number) const;
  void remember(std::int64_t number, const IssueMemory& memory) const;
  service::IssueLink link_to(std::int64_t number) const;

 private:
  struct Round;

  std::optional<IssueState> first_agreement(const Round& round) const;
  void list_job(const Issue& issue, const IssueState& state) const;
  void take_in(Round& round);
  void apply(Round& round, const IssueState& before, const IssueState& after, const std::string& by);
  void reply(Round& round);
  void bring_in_line(Round& round);

  const Worker& worker_;
  Forge& forge_;
};

}  // namespace deflake::bot
