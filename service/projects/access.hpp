#pragma once

#include "service/service.hpp"

namespace deflake::service {

// Whether the database has ever had a token. Revoking the last one does not open the server again.
bool has_tokens(const Service& service);
// Whether anyone may read the project, which need not exist.
bool is_public(const Service& service, const std::string& project);

// While the database is unreachable, a token that was last known to be good can still read.
Result<Identity> identify_token(const Service& service, std::string_view secret, bool only_to_read = false);

// These work within what `admin` administers.
Result<NewToken> create_token(const Service& service, const Identity& admin, Token wanted, TimePoint now);
std::vector<Token> list_tokens(const Service& service, const Identity& admin);
Result<Token> revoke_token(const Service& service, const Identity& admin, TokenId id, TimePoint now);

constexpr std::chrono::days sign_in_time{30};

// Trades a token for the secret of a browser's cookie, which works until the token is revoked.
Result<std::string> sign_in(const Service& service, std::string_view token, TimePoint now);
std::optional<Identity> identify_sign_in(const Service& service, std::string_view secret, TimePoint now);
void sign_out(const Service& service, std::string_view secret, TimePoint now);

// Those that `reader` may read.
std::vector<ProjectSummary> list_projects(const Service& service, const Identity& reader);

}  // namespace deflake::service
