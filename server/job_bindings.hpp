#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/job_tokens.hpp"

namespace deflake::server {

// One [[projects.NAME.oidc]] of the config file. Its project is left empty, as is an audience that it does not name.
Result<api::JobBinding> parse_job_binding(const nlohmann::json& table);

}  // namespace deflake::server
