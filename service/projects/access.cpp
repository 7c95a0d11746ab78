#include "service/projects/access.hpp"

#include "service/projects/secrets.hpp"
#include "storage/projects/projects.hpp"
#include "storage/projects/tokens.hpp"

namespace deflake::service {
namespace {

Result<Identity> identity_of(const std::optional<Token>& token) {
  if (!token) return fail(Errc::unauthorised, "The token is not one of this server's");
  if (token->revoked) return fail(Errc::unauthorised, "The token was revoked at {}", format_time(*token->revoked));
  return Identity{token->name, token->role, token->project, token->id};
}

std::optional<Identity> first_admin(const Service& service, const std::string& digest) {
  return same_secret(digest, service.admin_token_digest) ? std::optional{Identity{"admin", Role::admin}} : std::nullopt;
}

std::shared_ptr<const LastKnown::Tokens> known_tokens(const Service& service) {
  return service.last_known ? service.last_known->tokens() : nullptr;
}

Result<void> check_wanted(const Identity& admin, const Token& wanted) {
  if (!wanted.project.empty()) {
    if (auto valid = check_project_name(wanted.project); !valid) return valid;
  }
  if (!admin.may(Right::admin, wanted.project)) {
    return fail(Errc::forbidden, "{} may create tokens only for the project {}", quote(admin.name),
                quote(admin.project));
  }
  if (wanted.role == Role::upload_untrusted && wanted.project.empty()) {
    return fail(Errc::invalid, "A token of the role upload_untrusted needs a 'project'");
  }
  if (equals_ignoring_case(wanted.name, rules.name)) {
    return fail(Errc::invalid, "The name {} stands for the rules in the decision log. Choose another",
                quote(rules.name));
  }
  return {};
}

std::vector<Token> tokens_of(Transaction& db, const Identity& admin) {
  auto tokens = storage::list_tokens(db);
  std::erase_if(tokens, [&](const Token& token) { return !admin.may(Right::admin, token.project); });
  return tokens;
}

}  // namespace

bool has_tokens(const Service& service) {
  try {
    Transaction db{service.database, storage::Access::glance};
    return storage::has_tokens(db);
  } catch (const storage::StorageError&) {
    const auto known = known_tokens(service);
    if (!known) throw;
    return !known->empty();
  }
}

bool is_public(const Service& service, const std::string& project) {
  try {
    Transaction db{service.database, storage::Access::glance};
    return open_existing(db, service, {project}) ? db.project.settings.is_public
                                                 : service.configured_settings(project).is_public;
  } catch (const storage::StorageError&) {
    const auto known = service.last_known ? service.last_known->snapshot(project) : nullptr;
    if (!known) throw;
    return known->project.settings.is_public;
  }
}

Result<Identity> identify_token(const Service& service, std::string_view secret, bool only_to_read) {
  const auto digest = sha256(secret);
  if (auto admin = first_admin(service, digest)) return std::move(*admin);
  try {
    Transaction db{service.database, storage::Access::glance};
    return identity_of(storage::find_token(db, digest));
  } catch (const storage::StorageError&) {
    const auto known = only_to_read ? known_tokens(service) : nullptr;
    if (!known || !known->contains(digest)) throw;  // It may be a new one.
    return identity_of(known->at(digest));
  }
}

Result<NewToken> create_token(const Service& service, const Identity& admin, Token wanted, TimePoint now) {
  if (const auto sound = check_wanted(admin, wanted); !sound) return fail(sound.error());
  wanted.created = now;
  wanted.made_by = admin.name;
  // The prefix lets secret scanners know it.
  NewToken made{std::move(wanted), "dflk_" + random_secret()};
  Transaction db{service.database, storage::Access::write};
  storage::insert_token(db, made.token, sha256(made.secret));
  db.commit();
  remember_tokens(service);
  return made;
}

std::vector<Token> list_tokens(const Service& service, const Identity& admin) {
  Transaction db{service.database, storage::Access::read};
  return tokens_of(db, admin);
}

Result<Token> revoke_token(const Service& service, const Identity& admin, TokenId id, TimePoint now) {
  Transaction db{service.database, storage::Access::write};
  auto tokens = tokens_of(db, admin);
  const auto token = std::ranges::find(tokens, id, &Token::id);
  if (token == tokens.end()) return fail(Errc::not_found, "There is no token {}", id);
  if (!token->revoked) token->revoked = now;
  storage::save_revocation(db, *token);
  db.commit();
  remember_tokens(service);
  return *token;
}

Result<std::string> sign_in(const Service& service, std::string_view token, TimePoint now) {
  const auto identity = identify_token(service, token);
  if (!identity) return fail(identity.error());
  if (!identity->may(Right::read, identity->project)) return fail(Errc::forbidden, "This token can only upload");
  auto secret = random_secret();
  Transaction db{service.database, storage::Access::write};
  storage::delete_sign_in(db, "", now);
  storage::insert_sign_in(db, sha256(secret), sha256(token), now + sign_in_time);
  db.commit();
  return secret;
}

std::optional<Identity> identify_sign_in(const Service& service, std::string_view secret, TimePoint now) {
  Transaction db{service.database, storage::Access::read};
  const auto digest = storage::token_of_sign_in(db, sha256(secret), now);
  if (!digest) return std::nullopt;
  if (auto admin = first_admin(service, *digest)) return admin;
  const auto identity = identity_of(storage::find_token(db, *digest));
  return identity ? std::optional{*identity} : std::nullopt;
}

void sign_out(const Service& service, std::string_view secret, TimePoint now) {
  Transaction db{service.database, storage::Access::write};
  storage::delete_sign_in(db, sha256(secret), now);
  db.commit();
}

std::vector<ProjectSummary> list_projects(const Service& service, const Identity& reader) {
  Transaction db{service.database, storage::Access::read};
  auto projects = storage::list_projects(db);
  std::erase_if(projects, [&](const ProjectSummary& project) {
    return !reader.may(Right::read, project.name) &&
           !(open_existing(db, service, {project.name}) && db.project.settings.is_public);
  });
  return projects;
}

}  // namespace deflake::service
