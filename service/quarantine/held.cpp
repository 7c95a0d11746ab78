#include "service/quarantine/held.hpp"

#include "detectors/quarantine/holding.hpp"
#include "detectors/quarantine/life_cycle.hpp"
#include "insights/search.hpp"
#include "service/insights/owners.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/failures.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

Result<std::vector<Quarantine>> choose(Transaction& db, const HeldRequest& request) {
  if (request.all) return storage::held_quarantines(db, {.limit = INT32_MAX});
  std::vector<Quarantine> chosen;
  for (const auto id : request.ids) {
    auto quarantine = storage::find_quarantine(db, id);
    if (!quarantine || quarantine->held.empty())
      return fail(Errc::not_found, "Quarantine {} is not waiting for approval", id);
    chosen.push_back(std::move(*quarantine));
  }
  return chosen;
}

}  // namespace

Result<Page<HeldQuarantine>> list_held(const Service& service, const Call& call, const HeldQuery& query,
                                       const PageRequest& page) {
  return read_project<Page<HeldQuarantine>>(service, call, [&](Transaction& db) {
    const auto platform = db.project.settings.platform_for(query.platform);
    const bool filters = !platform.empty() || !query.owner.empty() || !query.text.empty();
    const insights::Search search{query.text};
    auto owners = code_owners(db);
    std::vector<HeldQuarantine> items;
    for (auto& quarantine : storage::held_quarantines(db, {page.after, filters ? INT32_MAX : page.limit})) {
      auto& test = quarantine.listing.test;
      if (filters) test = storage::find_test(db, test.id).value();
      if ((platform.empty() || quarantine.held.contains(platform)) && search.finds(test) &&
          (query.owner.empty() || insights::is_owned_by(owners.of(test), query.owner)))
        items.push_back({quarantine.listing.id, std::move(test), std::move(quarantine.held)});
      if (std::ssize(items) > page.limit) break;
    }
    return make_page(std::move(items), page.limit);
  });
}

Result<Page<Decision>> settle_held(const Service& service, const Call& call, const HeldRequest& request, bool approve) {
  return write_project<Page<Decision>>(service, call, Missing::refuse, [&](Transaction& db) -> Result<Page<Decision>> {
    auto chosen = choose(db, request);
    if (!chosen) return fail(chosen.error());
    Page<Decision> made;
    for (auto& quarantine : *chosen) {
      auto decisions = approve ? detectors::approve(quarantine, db.project.time)
                               : detectors::reject(quarantine, release_mark(db.project), request.reason);
      const auto flakes = storage::recent_flakes(db, quarantine.listing.test.id, "", TimePoint{});
      if (approve) detectors::learn_signatures(quarantine, flakes);
      std::ranges::move(save_and_log(db, quarantine, std::move(decisions), {call.actor, call.now}),
                        std::back_inserter(made.items));
    }
    return made;
  });
}

}  // namespace deflake::service
