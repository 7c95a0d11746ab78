#pragma once

#include "model/page.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/quarantine/requests.hpp"
#include "service/service.hpp"

// Changing the disable list by hand. "" as a platform means all of them.
namespace deflake::service {

// The entry that a request is about, which is blank if there has been none. Only for a write transaction.
Result<Quarantine> quarantine_for(Transaction& db, const DisableRequest& request, std::vector<std::string>& warnings);

Result<Listing> get_listing(const Service& service, const Call& call, QuarantineId id);

Result<ListChange> disable(const Service& service, const Call& call, DisableRequest request);
Result<ListChange> enable(const Service& service, const Call& call, QuarantineId id, const std::string& platform,
                          const std::string& reason);

// Either all of them are enabled, or none is.
Result<Page<Decision>> enable_many(const Service& service, const Call& call, const EnableRequest& request);

}  // namespace deflake::service
