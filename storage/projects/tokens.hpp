#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

// These belong to the whole server, so `db` needs no project. A digest is the SHA-256 of a secret.

bool has_tokens(Transaction& db);  // Revoked ones too.
// Sets the token's id.
void insert_token(Transaction& db, Token& token, const std::string& digest);
std::optional<Token> find_token(Transaction& db, const std::string& digest);
std::vector<Token> list_tokens(Transaction& db);
std::map<std::string, Token> tokens_by_digest(Transaction& db);
void save_revocation(Transaction& db, const Token& token);

void insert_sign_in(Transaction& db, const std::string& digest, const std::string& token_digest, TimePoint expires);
std::optional<std::string> token_of_sign_in(Transaction& db, const std::string& digest, TimePoint now);
// Also forgets those that have expired.
void delete_sign_in(Transaction& db, const std::string& digest, TimePoint now);

}  // namespace deflake::storage
