#pragma once

#include "wire/json.hpp"

namespace deflake::api::pages {

// Fills the template NAME.html, within layout.html. Every value is escaped.
//
// A tag may pass its value through the filters of filters.cpp: {{time|ago}}, {{#state|is:flaky}}. A name that the
// data lacks throws, so that a slip fails a test instead of leaving a gap.
std::string render(std::string_view name, const wire::Json& data, TimePoint now);

std::string html_escaped(const std::string& text);

// One of the files in api/pages/assets/ or api/pages/templates/.
std::optional<std::string_view> page_file(std::string_view name);

}  // namespace deflake::api::pages
