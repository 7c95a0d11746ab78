#pragma once

#include "insights/owners.hpp"
#include "service/service.hpp"

namespace deflake::service {

insights::CodeOwners code_owners(Transaction& db);

Result<OwnersFile> get_owners(const Service& service, const Call& call);
// Replaces the project's CODEOWNERS. An empty one removes it.
Result<OwnersFile> set_owners(const Service& service, const Call& call, OwnersFile file);

}  // namespace deflake::service
