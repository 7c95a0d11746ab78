#include "service/quarantine/last_known.hpp"

#include "service/verdicts/client_list.hpp"
#include "service/verdicts/shortfall.hpp"
#include "storage/projects/deleting.hpp"
#include "storage/projects/projects.hpp"
#include "storage/projects/tokens.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {
namespace {

constexpr std::size_t most_sizes = 200'000;

Digest key_of(const std::string& project, const Run& job) {
  const auto shard = digest_of(digest_of(project, job.platform), fmt::format("{}/{}", job.shard, job.shards));
  return digest_of(digest_of(shard, job.job), job.variant);
}

bool is_of(const LastKnown::Snapshot& known, const Project& project, std::int64_t generation) {
  return known.generation == generation && known.project.id == project.id &&
         known.list.version >= project.list_version && known.project.overrides == project.overrides;
}

const ClientList::Entry* entry_in(const ClientList& list, const Listing& listing) {
  const auto found = std::ranges::lower_bound(list.entries, listing.id, {}, [](const auto& e) { return e.listing.id; });
  const bool same = found != list.entries.end() && found->listing.id == listing.id &&
                    found->listing.test.id == listing.test.id && found->listing.automatic == listing.automatic &&
                    found->listing.manual == listing.manual;
  return same ? &*found : nullptr;
}

template <class Work>
void unless_unreachable(const Service& service, Work work) {
  if (!service.last_known) return;
  try {
    Transaction db{service.database, storage::Access::read};
    work(db);
  } catch (const storage::StorageError&) {
    return;
  }
}

}  // namespace

void LastKnown::note_list(Transaction& db, bool afresh) {
  const auto& project = db.project;
  const auto generation = db.caches().generation;
  const auto before = afresh ? nullptr : snapshot(project.name);
  if (before && is_of(*before, project, generation)) return;
  const bool builds_on_it = before && before->generation == generation && before->project.id == project.id &&
                            before->project.overrides == project.overrides;
  auto now = std::make_shared<Snapshot>(Snapshot{project, {.version = project.list_version}, generation});
  auto& entries = now->list.entries;
  std::vector<Listing> changed;
  for (const auto listings = storage::current_listings(db); const auto& listing : *listings) {
    const auto* const known = builds_on_it ? entry_in(before->list, listing) : nullptr;
    known != nullptr ? void(entries.emplace_back(*known).listing = listing) : changed.push_back(listing);
  }
  std::ranges::move(entries_for(db, std::move(changed), ""), std::back_inserter(entries));
  std::ranges::sort(entries, {}, [](const ClientList::Entry& entry) { return entry.listing.id; });
  const std::scoped_lock lock{mutex_};
  auto& kept = snapshots_[project.name];
  if (!kept || std::tuple{kept->generation, kept->project.id, kept->list.version} <=
                   std::tuple{generation, project.id, project.list_version})
    kept = std::move(now);
}

void LastKnown::forget(const std::function<bool(const Project&)>& is_gone) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(snapshots_, [&](const auto& entry) { return is_gone(entry.second->project); });
}

void LastKnown::note_tokens(Transaction& db, std::int64_t reading) {
  auto tokens = std::make_shared<const Tokens>(storage::tokens_by_digest(db));
  const std::scoped_lock lock{mutex_};
  if (reading < reading_kept_) return;
  reading_kept_ = reading;
  tokens_ = std::move(tokens);
}

std::int64_t LastKnown::note_size(Transaction& db, const Run& job) {
  const auto tests = usual_size_of(db, job);
  const std::scoped_lock lock{mutex_};
  if (sizes_.size() >= most_sizes) sizes_.clear();
  if (tests > 0) sizes_[key_of(db.project.name, job)] = tests;
  return tests;
}

std::int64_t LastKnown::usual_tests(const std::string& project, const Run& job) const {
  const std::scoped_lock lock{mutex_};
  const auto found = sizes_.find(key_of(project, job));
  return found == sizes_.end() ? 0 : found->second;
}

std::shared_ptr<const LastKnown::Snapshot> LastKnown::snapshot(const std::string& project) const {
  const std::scoped_lock lock{mutex_};
  const auto found = snapshots_.find(project);
  return found == snapshots_.end() ? nullptr : found->second;
}

std::shared_ptr<const LastKnown::Tokens> LastKnown::tokens() const {
  const std::scoped_lock lock{mutex_};
  return tokens_;
}

void remember_list(const Service& service, const std::string& project, bool afresh) {
  unless_unreachable(service, [&](Transaction& db) {
    if (!open_existing(db, service, {project})) return;
    service.last_known->note_list(db, afresh);
    if (!afresh) return;
    for (const auto& job : storage::recent_jobs(db)) service.last_known->note_size(db, job);
  });
}

void remember_tokens(const Service& service) {
  if (!service.last_known) return;
  const auto reading = service.last_known->begin_reading();
  unless_unreachable(service, [&](Transaction& db) { service.last_known->note_tokens(db, reading); });
}

void remember_everything(const Service& service, bool afresh) {
  std::vector<Project> changed;
  {
    const auto reading = service.last_known->begin_reading();
    Transaction db{service.database, storage::Access::read};
    service.last_known->note_tokens(db, reading);
    changed = storage::list_versions(db);
    const auto deleted = storage::deleted_projects(db);
    service.last_known->forget([&](const Project& project) { return deleted.contains(project.id); });
    std::erase_if(changed, [&](const Project& project) {
      const auto known = service.last_known->snapshot(project.name);
      return !afresh && known && is_of(*known, project, db.caches().generation);
    });
  }
  for (const auto& project : changed) remember_list(service, project.name, afresh);
}

}  // namespace deflake::service
