#pragma once

#include <optional>
#include <string_view>

#include "util/error.hpp"

// Refusals of what is no report, saying what it looks like instead.
namespace deflake::reports {

std::optional<Error> refuse_binary(std::string_view bytes);
std::optional<Error> refuse_unmarked(std::string_view bytes);  // UTF-16 or UTF-32 without a byte order mark.
Error refuse_xml(std::string_view root);
Error refuse_json(std::string_view text);
Error refuse_text(std::string_view text);

}  // namespace deflake::reports
