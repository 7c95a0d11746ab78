#include "service/projects/scrubbing.hpp"

#include "service/quarantine/changes.hpp"
#include "storage/projects/scrubbing.hpp"
#include "storage/quarantine/quarantines.hpp"

namespace deflake::service {
namespace {

// The list gets a new version for this, so that no one keeps the old text.
void scrub_list(Transaction& db, const storage::Scrubber::Redact& redact) {
  for (auto& quarantine : storage::active_quarantines(db)) {
    auto& listing = quarantine.listing;
    bool changed = redact(listing.reason);
    for (auto& [platform, terms] : listing.own_terms) changed |= redact(terms.reason);
    for (auto& [platform, reason] : listing.own_reasons) changed |= redact(reason);
    if (changed) storage::save_quarantine(db, quarantine);
  }
}

}  // namespace

Result<Decision> scrub(const Service& service, const Call& call, const ScrubRequest& request) {
  std::optional<Redactor> own;
  const auto redact = [&](std::string& text) {
    const bool changed = redact_known_shapes(text);
    return own->redact(text) || changed;
  };
  auto more = write_project<bool>(service, call, Missing::refuse, [&](Transaction& db) {
    own.emplace(db.project.settings.secret_patterns, request.texts);
    scrub_list(db, redact);
    return true;
  });
  storage::Scrubber scrubber{redact};
  while (more && *more)
    more = write_project<bool>(service, call, Missing::refuse, [&](Transaction& db) { return scrubber.step(db); });
  if (!more) return fail(more.error());
  return write_project<Decision>(service, call, Missing::refuse, [&](Transaction& db) {
    Decision decision{.action = Action::scrub,
                      .reason = request.reason.empty() ? "Scrubbed by hand" : request.reason,
                      .evidence = {{"texts_changed", scrubber.changed()}}};
    redact(decision.reason);
    log_decision(db, decision, {call.actor, call.now});
    db.engine().erase_traces();
    return decision;
  });
}

}  // namespace deflake::service
