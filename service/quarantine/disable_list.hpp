#pragma once

#include "service/service.hpp"

// Reading the disable list. "" as a platform means all of them.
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
// Its two sources: the database, and where that fails the last list known, if that can answer the query.
Result<DisableList> fresh_list(const Service& service, const Call& call, const ListQuery& query);
std::optional<ClientList> stale_list(const Service& service, const Call& call, const ListQuery& query);

// The known tests of each entry that has any.
std::map<QuarantineId, std::vector<Test>> tests_of_entries(Transaction& db, std::span<const Listing> listings);

// The list's version, with the platform that a name stands for. Nullopt where only disable_list can tell.
struct ListVersion {
  std::int64_t version = 0;
  std::int64_t generation = 0;  // A version may come again in a later one: see storage/caches.hpp.
  std::string platform;
};
std::optional<ListVersion> settled_version(const Service& service, const Call& call, const std::string& platform);

}  // namespace deflake::service
