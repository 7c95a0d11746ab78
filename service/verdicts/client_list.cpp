#include "service/verdicts/client_list.hpp"

#include "detectors/flakes/flake_profile.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "detectors/runs/signature.hpp"
#include "detectors/verdicts/run_health.hpp"
#include "service/flakes/known_failures.hpp"
#include "service/quarantine/track_records.hpp"
#include "service/verdicts/shortfall.hpp"
#include "storage/flakes/flaky_tests.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

// A test's flakes are read again only when they or its entry have changed, or an hour has passed for its windows.
FlakeProfile flake_profile_of(Transaction& db, TestId test, std::int64_t stamp, const Quarantine& quarantine,
                              const std::string& platform) {
  const auto& project = db.project;
  const auto released = detectors::release_of(quarantine, platform).value_or(ReleaseMark{}).time;
  const auto key = digest_of(
      platform, fmt::format("{} {} {} {} {} {} {}", project.id, test, stamp, fmt::join(quarantine.signatures, " "),
                            released.time_since_epoch().count(),
                            project.time.time_since_epoch() / std::chrono::hours{1}, project.settings.window_days));
  if (auto known = db.caches().flake_profiles.find(key)) return std::move(*known);
  auto profile = detectors::profile_for_list(known_flakes(db, test), quarantine, platform, project);
  db.caches().flake_profiles.keep(key, profile);
  return profile;
}

void add_flakes(Transaction& db, std::vector<ClientList::Entry>& entries, const std::string& only_platform) {
  const auto platform_of = [&](const Listing& listing) {
    const auto platforms = only_platform.empty() ? listing.platforms() : Platforms{};
    return platforms.empty() ? only_platform : *platforms.begin();
  };
  const auto goes_by_flakes = [&](const Listing& listing) {
    return listing.match == Match::exact || listing.excuses_on(only_platform) != Excuses::every_failure ||
           !listing.own_terms.empty();
  };
  TestSet ids;
  for (const auto& entry : entries) {
    if (goes_by_flakes(entry.listing)) std::ranges::transform(entry.tests, std::back_inserter(ids), &Test::id);
  }
  const auto stamps = storage::stamps_of_flakes(db, as_set(std::move(ids)));
  TestSet flaky;
  for (const auto& [test, stamp] : stamps) flaky.push_back(test);
  auto quarantines = storage::quarantines_of_tests(db, flaky);
  for (auto& entry : entries) {
    for (const auto& test : goes_by_flakes(entry.listing) ? entry.tests : std::span<const Test>{}) {
      if (!stamps.contains(test.id)) continue;
      (entry.listing.match == Match::exact ? entry.flake : entry.flakes[test.id]) =
          flake_profile_of(db, test.id, stamps.at(test.id), quarantines[test.id], platform_of(entry.listing));
    }
  }
}

void add_former_names(Transaction& db, std::vector<ClientList::Entry>& entries) {
  TestSet listed;
  for (const auto& entry : entries) listed.push_back(entry.listing.test.id);
  auto predecessors = storage::predecessors_of(db, as_set(std::move(listed)));
  TestSet all;
  for (const auto& [test, former] : predecessors) all.insert(all.end(), former.begin(), former.end());
  const auto tests = storage::find_tests(db, all);
  for (auto& entry : entries) {
    const auto found = predecessors.find(entry.listing.test.id);
    for (const auto id : found == predecessors.end() ? TestSet{} : as_set(found->second)) {
      if (!db.project.settings.protects(tests.at(id))) entry.former_names.push_back(tests.at(id));
    }
  }
}

ClientList read_details(const Service& service, const Call& call, DisableList plain, std::optional<Run> job) {
  ClientList list{plain.version, detectors::signature_version, service.configured_settings(call.project)};
  list.warnings = std::move(plain.warnings);
  Transaction db{service.database, storage::Access::read};
  if (!open_existing(db, service, call)) return list;
  list.settings = db.project.settings;
  if (job) {
    list.settings.apply_job_rules(*job);
    list.usual_tests = service.last_known ? service.last_known->note_size(db, *job) : usual_size_of(db, *job);
    add_progress(db, plain.items, job->platform);
  }
  list.entries = entries_for(db, std::move(plain.items), job ? std::optional{job->platform} : std::nullopt);
  return list;
}

}  // namespace

std::vector<ClientList::Entry> entries_for(Transaction& db, std::vector<Listing> listings,
                                           const std::optional<std::string>& platform) {
  auto tests = tests_of_entries(db, listings);
  const auto is_protected = [&](const Test& test) { return db.project.settings.protects(test); };
  std::vector<ClientList::Entry> entries;
  for (auto& listing : listings) {
    auto& entry = entries.emplace_back(ClientList::Entry{.tests = std::move(tests[listing.id])});
    if (listing.match == Match::exact) {
      listing.test.folder = entry.tests.front().folder;
    } else {
      entry.spares_some = std::erase_if(entry.tests, is_protected) > 0 || is_protected(listing.test);
    }
    entry.listing = std::move(listing);
  }
  add_former_names(db, entries);
  if (platform) add_flakes(db, entries, *platform);
  return entries;
}

Result<ClientList> client_list(const Service& service, const Call& call, const ListQuery& query,
                               const std::optional<Run>& job) {
  std::optional<ClientList> list;
  try {
    auto plain = fresh_list(service, call, query);
    if (!plain) return fail(plain.error());
    list = read_details(service, call, std::move(*plain), job);
  } catch (const storage::StorageError&) {
    list = stale_list(service, call, query);
    if (!list) throw;
    if (auto asker = job) {
      list->settings.apply_job_rules(*asker);
      list->usual_tests = service.last_known->usual_tests(call.project, *asker);
    }
  }
  list->signature_version = detectors::signature_version;
  // PyTorch would match the protected tests again by itself, so it gets the others one by one.
  for (auto& entry : list->entries) {
    if (entry.spares_some && !job) entry.listing.match = Match::pattern;
  }
  return std::move(*list);
}

void spare_namesakes(const Service& service, const Call& call, std::vector<Test>& tests) {
  try {
    Transaction db{service.database, storage::Access::read};
    if (tests.empty() || !open_existing(db, service, call)) return;
    std::set<TestId> spoken_for;
    for (const auto& test : tests) spoken_for.insert(test.id);
    for (const auto& [merged, successor] : storage::all_successors(db)) spoken_for.insert(merged);
    std::erase_if(tests, [&](const Test& test) {
      const auto named = storage::tests_named(db, test.name);
      return std::ssize(named) == storage::most_tests_named ||
             std::ranges::any_of(named, [&](const Test& other) { return !spoken_for.contains(other.id); });
    });
  } catch (const storage::StorageError&) {
    tests.clear();
  }
}

}  // namespace deflake::service
