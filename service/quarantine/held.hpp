#pragma once

#include "model/page.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/quarantine/requests.hpp"
#include "service/service.hpp"

// Quarantines that wait for a person.
namespace deflake::service {

Result<Page<HeldQuarantine>> list_held(const Service& service, const Call& call, const HeldQuery& query,
                                       const PageRequest& page);

// Either all of the named ones are settled, or none is.
Result<Page<Decision>> settle_held(const Service& service, const Call& call, const HeldRequest& request, bool approve);

}  // namespace deflake::service
