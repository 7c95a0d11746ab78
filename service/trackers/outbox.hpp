#pragma once

#include "model/insights/overview.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/trackers/outbox.hpp"
#include "service/service.hpp"

namespace deflake::service {

// One channel's durable queue and memory, and what it follows. Making one creates the project.
class Outbox {
 public:
  // A new channel begins at the start of the decision log if `from_the_start`, and else at its end. Notes belong
  // to a `note_prefix`, so that those about one repository's issues say nothing about another's.
  Outbox(const Service& service, std::string project, std::string name, std::string note_prefix, bool from_the_start,
         TimePoint now);

  // Again, once the project has been deleted.
  void create_if_missing(TimePoint now) const;

  struct News {
    std::vector<Decision> decisions;  // The oldest few that the channel has not followed.
    std::set<std::int64_t> pulls;     // Those that have had runs, up to `last_run`.
    RunId last_run;
  };
  News news(const Channel& channel, bool with_pulls) const;
  // By the wall clock.
  std::vector<PlatformStatus> silent_platforms(TimePoint now) const;
  // These must be about quarantines, which come with them as they are now.
  std::vector<std::pair<Decision, Quarantine>> decisions(const std::vector<DecisionId>& ids) const;

  // Takes the channel over, unless it has it. From then on, change() throws once another server has taken it in turn.
  void claim();

  Channel channel() const;
  std::vector<Task> due(TimePoint now) const;
  std::string note(const std::string& name) const;
  void change(OutboxChange change) const;

 private:
  template <class Work>
  auto within(storage::Access access, Work work) const;

  const Service& service_;
  std::string project_;
  std::string name_;
  std::string note_prefix_;
  bool from_the_start_;
  std::optional<std::int64_t> claim_;
};

// Of those that the config file names.
Result<std::vector<ChannelStatus>> list_channels(const Service& service, const Call& call);

}  // namespace deflake::service
