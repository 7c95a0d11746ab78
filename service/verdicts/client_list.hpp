#pragma once

#include "service/quarantine/disable_list.hpp"

namespace deflake::service {

// The list with each entry's tests. With `job`, the run that will use it, it also has what an offline verdict needs.
Result<ClientList> client_list(const Service& service, const Call& call, const ListQuery& query,
                               const std::optional<Run>& job);

// With a platform, they have their tests' flake profiles too; with "", each for the first of its own platforms.
// Only for a read transaction.
std::vector<ClientList::Entry> entries_for(Transaction& db, std::vector<Listing> listings,
                                           const std::optional<std::string>& platform);

// Takes those out of `tests` whose name is also that of a test which is not among them. Without the database, any may
// be.
void spare_namesakes(const Service& service, const Call& call, std::vector<Test>& tests);

}  // namespace deflake::service
