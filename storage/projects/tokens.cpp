#include "storage/projects/tokens.hpp"

namespace deflake::storage {
namespace {

std::vector<Token> select_tokens(Transaction& db, std::string_view rest, std::span<const Value> values = {}) {
  const auto sql = fmt::format("SELECT id, name, project_name, role, created, made_by, revoked FROM tokens {}", rest);
  const auto fields = [](Token& t) {
    return std::tie(t.id, t.name, t.project, t.role, t.created, t.made_by, t.revoked);
  };
  return db.connection().query(sql, values).all<Token>(fields);
}

}  // namespace

bool has_tokens(Transaction& db) { return db.connection().query("SELECT 1 FROM tokens LIMIT 1").next(); }

void insert_token(Transaction& db, Token& token, const std::string& digest) {
  const auto last = std::max(db.connection().number("SELECT max(id) FROM tokens"),
                             db.connection().number("SELECT max(last_id) FROM events"));
  token.id = TokenId{last + 1};
  db.connection().execute(
      "INSERT INTO tokens VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL)",
      values_of(token.project, token.id, Blob{digest}, token.name, token.role, token.created, token.made_by));
}

std::optional<Token> find_token(Transaction& db, const std::string& digest) {
  return first_of(select_tokens(db, "WHERE digest = ?1", values_of(Blob{digest})));
}

std::vector<Token> list_tokens(Transaction& db) { return select_tokens(db, "ORDER BY id"); }

std::map<std::string, Token> tokens_by_digest(Transaction& db) {
  std::map<std::string, Token> tokens;
  const auto digests = db.connection().query("SELECT digest FROM tokens ORDER BY id").column<Blob>();
  for (auto& token : list_tokens(db)) tokens.emplace(digests.at(tokens.size()).bytes, std::move(token));
  return tokens;
}

void save_revocation(Transaction& db, const Token& token) {
  db.connection().execute("UPDATE tokens SET revoked = ?2 WHERE id = ?1", values_of(token.id, token.revoked));
}

void insert_sign_in(Transaction& db, const std::string& digest, const std::string& token_digest, TimePoint expires) {
  db.connection().execute("INSERT INTO sign_ins VALUES (?1, ?2, ?3)",
                          values_of(Blob{digest}, Blob{token_digest}, expires));
}

std::optional<std::string> token_of_sign_in(Transaction& db, const std::string& digest, TimePoint now) {
  return db.connection()
      .query("SELECT token_digest FROM sign_ins WHERE digest = ?1 AND expires > ?2", values_of(Blob{digest}, now))
      .scalar<std::string>();
}

void delete_sign_in(Transaction& db, const std::string& digest, TimePoint now) {
  db.connection().execute("DELETE FROM sign_ins WHERE digest = ?1 OR expires <= ?2", values_of(Blob{digest}, now));
}

}  // namespace deflake::storage
