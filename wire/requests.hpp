#pragma once

#include "model/door/finding.hpp"
#include "model/limits.hpp"
#include "model/quarantine/requests.hpp"
#include "model/runs/redaction.hpp"
#include "model/runs/run.hpp"
#include "util/error.hpp"

// The JSON that the API takes, but for reports.
namespace deflake::wire {

Result<DisableRequest> parse_disable_request(std::string_view body, const Limits& limits);
Result<Token> parse_token_request(std::string_view body);
Result<HeldRequest> parse_held_request(std::string_view body);

Result<EnableRequest> parse_enable_request(std::string_view body);
Result<VoidRequest> parse_void_request(std::string_view body);
Result<ScrubRequest> parse_scrub_request(std::string_view body);
Result<WaiveRequest> parse_waive_request(std::string_view body);
// The successor's id.
Result<TestId> parse_merge_request(std::string_view body);

}  // namespace deflake::wire
