#pragma once

#include "model/flakes/past_failure.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/quarantine/requests.hpp"
#include "model/verdicts/client_list.hpp"
#include "util/error.hpp"

// How decisions change a quarantine. "" as a platform means all of them.
namespace deflake::detectors {

// The newest release that bears on `platform`.
std::optional<ReleaseMark> release_of(const Quarantine& quarantine, const std::string& platform);

// What listing `platform` would be called: disable, widen or reopen.
Action listing_action(const Quarantine& quarantine, const std::string& platform);

// Lists the decision's platform automatically.
void list_automatically(Quarantine& quarantine, const Decision& decision, TimePoint time);

// Remembers the flakes' signatures as ones that the test is listed for. Only trunk and flakes on more than one change
// teach it anything: an error seen on a single branch may be that branch's doing. Returns whether it learned any.
bool learn_signatures(Quarantine& quarantine, std::span<const PastFailure> flakes);

// Lists what a person asked for. There is a decision for each platform that changed, so none for a repeat.
std::vector<Decision> list_by_hand(Quarantine& quarantine, const DisableRequest& request, TimePoint now);

// Why a person cannot take `platform` off the list, if not.
Result<void> check_can_enable(const Quarantine& quarantine, const std::string& platform);

// Takes `platform` off the list, whoever put it there. It must be listed.
Decision release(Quarantine& quarantine, const std::string& platform, const ReleaseMark& mark, std::string reason);

// Takes `platform` off the list if only the rules put it there, and returns whether it did.
bool release_automatically(Quarantine& quarantine, const std::string& platform, const ReleaseMark& mark);

// Ends the parts that a person listed whose `until` has come. Automatic platforms stay.
std::vector<Decision> expire(Quarantine& quarantine, const ReleaseMark& mark, TimePoint now);

// The same for a list that is kept for an outage, where nothing can be logged. Entries that this closes are left out.
void drop_expired(ClientList& list, TimePoint now);

// Makes the entry cover just `wanted`, or for nullopt closes it, with as few decisions as that takes. What it adds
// is listed by hand, and what stays keeps its terms.
std::vector<Decision> list_exactly(Quarantine& quarantine, const std::optional<ManualListing>& wanted,
                                   const std::string& reason, const ReleaseMark& mark, TimePoint now);

// What an entry should cover after a person changed a text about it from `before` to `after`. What the entry has
// gained or lost since that text was written stays so.
std::optional<ManualListing> after_edit(const Listing& listing, const std::optional<ManualListing>& before,
                                        const std::optional<ManualListing>& after, bool may_gain, bool may_lose);

}  // namespace deflake::detectors
