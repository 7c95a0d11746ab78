#pragma once

#include "cli/printing.hpp"
#include "client/naming.hpp"

// The server's JSON of tests and their entries, as people name and read them.
namespace deflake::cli {

std::string title(const Json& item);
std::string entry_title(const Json& entry);
std::string platforms_of(const Json& entry);
std::string progress_of(const Json& entry);
// "#12": its issue, or without one the number that stands in for that.
std::string number_of(const Json& entry);

// For each test that is meant, its details; for a pattern's entry, only its "quarantine".
Result<std::vector<Json>> details_of(client::Connection& connection, const client::TypedTest& typed);

}  // namespace deflake::cli
