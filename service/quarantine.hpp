#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/decision.hpp"
#include "model/page.hpp"
#include "model/quarantine.hpp"
#include "service/service.hpp"

// Reading the disable list, and changing it by hand. "" as a platform means all of them.
namespace deflake::service {

struct ListQuery {
  std::string platform;
  std::optional<std::int64_t> at;   // An earlier version.
  std::vector<std::int64_t> fixes;  // Leaves out the entries with these numbers.
  bool with_progress = false;       // And with owners, which these two need.
  std::string owner;
  std::string text;
  std::string job;  // Gives the platform by the job rules, where none is named.
};

// An unknown project has an empty list, so that a job which asks before the first upload still runs.
Result<DisableList> disable_list(const Service& service, const Call& call, const ListQuery& query);

// The list's version, with the platform that a name stands for. Nullopt where only disable_list can tell.
struct ListVersion {
  std::int64_t version = 0;
  std::string platform;
};
std::optional<ListVersion> settled_version(const Service& service, const Call& call, const std::string& platform);

// The entry that a request is about, which is blank if there has been none. Only for a write transaction.
Result<Quarantine> quarantine_for(storage::Transaction& db, const DisableRequest& request,
                                  std::vector<std::string>& warnings);

Result<Listing> get_listing(const Service& service, const Call& call, QuarantineId id);

Result<ListChange> disable(const Service& service, const Call& call, DisableRequest request);
Result<ListChange> enable(const Service& service, const Call& call, QuarantineId id, const std::string& platform,
                          const std::string& reason);

// Either all of them are enabled, or none is.
Result<Page<Decision>> enable_many(const Service& service, const Call& call, const EnableRequest& request);

}  // namespace deflake::service
