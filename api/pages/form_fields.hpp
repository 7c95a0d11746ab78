#pragma once

#include "api/pages/view.hpp"

namespace deflake::api::pages {

// Of the form that was sent, trimmed. Empty ones are left out.
std::vector<std::string> fields_named(const Context& context, std::string_view name);
std::string field(const Context& context, std::string_view name);

// Only a path of this server, so that no link can make it send people elsewhere.
std::string own_address(const std::string& wanted);

// Makes the API's request, and goes back to the form's page, or to `back`, with word of it.
Response submit(const Context& context, Handler handler, const Json& body, std::string_view done,
                const std::optional<std::string>& back = std::nullopt);

}  // namespace deflake::api::pages
