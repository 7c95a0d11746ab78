#pragma once

#include "model/verdicts/client_list.hpp"

// The list's format=client, both ways.
namespace deflake::wire {

std::string client_list_json(const ClientList& list, const std::string& platform);

// Nullopt for anything else, such as a proxy's error page.
std::optional<ClientList> parse_client_list(std::string_view text, const std::string& platform);

}  // namespace deflake::wire
