#include "service/trackers/outbox.hpp"

#include "service/trackers/issues.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/runs.hpp"
#include "storage/trackers/outbox.hpp"

namespace deflake::service {

using storage::Access;

constexpr std::int64_t decisions_at_once = 500;

template <class Work>
auto Outbox::within(Access access, Work work) const {
  Transaction db{service_.database, access, project_};
  if (!open_existing(db, service_, {project_})) throw storage::StorageError{"the project is gone"};
  return work(db);
}

Outbox::Outbox(const Service& service, std::string project, std::string name, std::string note_prefix,
               bool from_the_start, TimePoint now)
    : service_{service},
      project_{std::move(project)},
      name_{std::move(name)},
      note_prefix_{std::move(note_prefix)},
      from_the_start_{from_the_start} {
  create_if_missing(now);
}

void Outbox::create_if_missing(TimePoint now) const {
  const auto exists = [&](Transaction& db) { return storage::find_channel(db, name_).has_value(); };
  if (read_project<bool>(service_, {project_}, exists, false).value_or(false)) return;
  write_project<bool>(service_, {project_, rules, now}, Missing::create, [&](Transaction& db) {
    auto channel = storage::find_channel(db, name_).value_or(
        Channel{name_, from_the_start_ ? DecisionId{} : db.project.last_decision, db.project.last_run});
    storage::change_outbox(db, name_, {channel});
    return true;
  }).value();
}

Outbox::News Outbox::news(const Channel& channel, bool with_pushes) const {
  return within(Access::read, [&](Transaction& db) {
    return News{storage::list_decisions(db, {}, {channel.last_decision.value, decisions_at_once - 1}),
                with_pushes && db.project.last_run > channel.last_run ? storage::pushes_after(db, channel.last_run)
                                                                      : std::vector<Run>{},
                db.project.last_run, db.project.time};
  });
}

std::vector<Run> Outbox::recent_pushes(std::int64_t runs, DecisionId voided_after) const {
  return within(Access::read, [&](Transaction& db) {
    return storage::pushes_after(db, RunId{db.project.last_run.value - runs}, voided_after);
  });
}

std::vector<PlatformStatus> Outbox::silent_platforms(TimePoint now) const {
  return within(Access::read, [&](Transaction& db) {
    auto platforms = storage::list_platforms(db);
    std::erase_if(platforms,
                  [&](const PlatformStatus& status) { return !status.is_silent_at(now, db.project.settings); });
    return platforms;
  });
}

std::vector<std::pair<Decision, Quarantine>> Outbox::decisions(const std::vector<DecisionId>& ids) const {
  std::vector<std::pair<Decision, Quarantine>> found;
  if (ids.empty()) return found;
  within(Access::read, [&](Transaction& db) {
    for (const auto id : ids) {
      auto& [decision, quarantine] =
          found.emplace_back(storage::list_decisions(db, {}, {id.value - 1, 0}).at(0), Quarantine{});
      quarantine = storage::find_quarantine(db, decision.quarantine.value()).value();
    }
  });
  return found;
}

void Outbox::claim() {
  if (!service_.database.engine().is_shared()) return;
  if (claim_ == within(Access::read, [&](Transaction& db) { return storage::claims_of(db, name_); })) return;
  claim_ = within(Access::write, [&](Transaction& db) {
    storage::add_claim(db, name_);
    const auto claims = storage::claims_of(db, name_);
    db.commit();
    return claims;
  });
}

Channel Outbox::channel() const {
  return within(Access::read, [&](Transaction& db) { return storage::find_channel(db, name_).value(); });
}

std::vector<Task> Outbox::due(TimePoint now) const {
  return within(Access::read, [&](Transaction& db) { return storage::due_tasks(db, name_, now); });
}

std::string Outbox::note(const std::string& name) const {
  return within(Access::read, [&](Transaction& db) { return storage::find_note(db, name_, note_prefix_ + name); });
}

void Outbox::change(OutboxChange change) const {
  for (auto& [name, content] : std::exchange(change.notes, {})) change.notes[note_prefix_ + name] = std::move(content);
  within(Access::write, [&](Transaction& db) {
    if (claim_ && claim_ != storage::claims_of(db, name_))
      throw storage::StorageError{"another server has taken over the channel"};
    storage::change_outbox(db, name_, change);
    db.commit();
  });
}

void Outbox::settle_at(const std::string& repository, const std::string& issues_url) const {
  const auto name = "repository " + repository;
  write_project<bool>(service_, {project_, rules, wall_clock()}, Missing::refuse, [&](Transaction& db) {
    const auto former = storage::find_note(db, name_, name);
    if (!former.empty() && !equals_ignoring_case(former, issues_url)) {
      storage::rename_notes(db, name_, to_lower(former), note_prefix_);
      move_issue_links(db, former, issues_url);
    }
    storage::change_outbox(db, name_, {.notes = {{name, issues_url}}});
    return true;
  }).value();
}

Result<std::vector<ChannelStatus>> list_channels(const Service& service, const Call& call) {
  return read_project<std::vector<ChannelStatus>>(service, call, [&](Transaction& db) {
    std::vector<ChannelStatus> channels;
    for (const auto& [project, name] : service.channels) {
      if (project == call.project) channels.push_back(storage::status_of_channel(db, name, call.now));
    }
    return channels;
  });
}

}  // namespace deflake::service
