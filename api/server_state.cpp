#include "api/server_state.hpp"

#include "service/projects/access.hpp"

namespace deflake::api {

bool ServerState::is_open() {
  if (!closed_ && (!service.admin_token_digest.empty() || !access.sso_header.empty() || job_tokens.has_bindings() ||
                   service::has_tokens(service)))
    closed_ = true;
  return !closed_;
}

Limits ServerState::limits_for(const Identity& uploader) const {
  auto limits = service.limits;
  if (uploader.role != Role::upload_untrusted) return limits;
  limits.upload_bytes = std::min(limits.upload_bytes, access.untrusted_upload_bytes);
  // Judging a failure holds up every other upload.
  limits.failed = std::max<std::size_t>(limits.failed / 20, 1);
  limits.results = std::max<std::size_t>(limits.results / 10, 1);
  return limits;
}

}  // namespace deflake::api
