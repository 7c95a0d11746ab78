#pragma once

#include <string>

namespace deflake::client {

// The OIDC token that CI has given this job, or gives it on request, for this server. Empty where there is none.
std::string job_token(const std::string& server);

}  // namespace deflake::client
