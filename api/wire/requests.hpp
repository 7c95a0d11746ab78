#pragma once

#include <string_view>

#include "model/access.hpp"
#include "model/error.hpp"
#include "model/limits.hpp"
#include "model/quarantine.hpp"

// The JSON that the API takes, but for reports.
namespace deflake::wire {

Result<DisableRequest> parse_disable_request(std::string_view body, const Limits& limits);
Result<Token> parse_token_request(std::string_view body);
Result<HeldRequest> parse_held_request(std::string_view body);

Result<EnableRequest> parse_enable_request(std::string_view body);
// The successor's id.
Result<TestId> parse_merge_request(std::string_view body);

}  // namespace deflake::wire
