#pragma once

#include "api/pages/view.hpp"

namespace deflake::api::pages {

// Puts a page of the disable list in `data["list"]`, the oldest entries first, with their `count` and all `all_owners`.
bool fetch_entries(View& view, const Context& context, const Parameters& filters);

}  // namespace deflake::api::pages
