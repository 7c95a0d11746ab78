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
    std::vector<Run> pushes;          // What has had runs, up to `last_run`, as storage::pushes_after gives it.
    RunId last_run;
    TimePoint project_time;
  };
  News news(const Channel& channel, bool with_pushes) const;
  // What the newest so many runs have tested, and any that were voided after this decision.
  std::vector<Run> recent_pushes(std::int64_t runs, DecisionId voided_after = DecisionId::highest()) const;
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
  // Notes that the repository with this id has its issues at `issues_url`. If they were elsewhere before it was
  // renamed, the channel's notes and the entries' links follow.
  void settle_at(const std::string& repository, const std::string& issues_url) const;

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
