#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/verdicts/client_list.hpp"

// What the description of a change says of issues and pull requests.
namespace deflake::client {

// "owner/name" in lower case, from that or from the repository's address.
std::string repository_path(std::string_view address);

// The numbers after "Fixes", "Closes" and "Resolves", as "12,34". What a text hides or quotes claims nothing, and nor
// does another repository's issue.
std::string fixes_in(std::span<const std::string> texts, std::string_view repository);
// Only the server and its list know which keys, as in "SHOP-12", are the tracker's.
std::string with_own_keys_as_numbers(std::string_view fixes, const ClientList& list);

// The pull request that a merge or squash commit's message names, or "".
std::string merged_pr_in(std::string_view message);

}  // namespace deflake::client
