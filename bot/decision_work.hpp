#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "bot/issue_sync.hpp"
#include "bot/wording.hpp"

namespace deflake::bot {

// Carries decisions to issues: opens one, or brings it in line and comments.
class DecisionWork {
 public:
  DecisionWork(const Worker& worker, Forge& forge, IssueSync& issues)
      : worker_{worker}, forge_{forge}, issues_{issues} {}

  // Whether the tracker has anything to do with this entry as it is now.
  bool concerns(const Listing& listing) const;

  // The first task, with the others for its issue, or for tests that are to share a new one with it.
  std::vector<Task> choose(const std::vector<Task>& due) const;
  void perform(const std::vector<Task>& tasks);

 private:
  struct Item {
    Task task;
    Decision decision;
    Quarantine quarantine;
  };
  using Items = std::vector<Item>;

  Items load(const std::vector<Task>& tasks) const;
  std::string mark_of(const Item& item) const;
  static std::set<std::string> causes_of(const Item& item);
  Dossier dossier_of(const Listing& listing) const;

  bool adopt_lost_issue(const Items& items);
  bool join_issue(const Items& items);
  void open_issue(const Items& items);
  void settle(const Issue& issue, const Items& items);
  void comment(std::int64_t number, const Items& items);

  const Worker& worker_;
  Forge& forge_;
  IssueSync& issues_;
};

}  // namespace deflake::bot
