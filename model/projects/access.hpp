#pragma once
#include <array>

#include "model/ids.hpp"
#include "util/time.hpp"

namespace deflake {

enum class Role { read, upload_untrusted, upload, maintain, admin };

constexpr auto names_of(Role /*unused*/) {
  return std::to_array<std::string_view>({"read", "upload_untrusted", "upload", "maintain", "admin"});
}

// What a request needs.
enum class Right { none, read_list, read, upload_untrusted, upload, maintain, admin };

// Each role has the rights of those before it, except that the one which may be published reads only the list.
constexpr bool has_right(Role role, Right right) {
  switch (right) {
    case Right::none:
    case Right::read_list:
      return true;
    case Right::read:
      return role != Role::upload_untrusted;
    case Right::upload_untrusted:
      return role >= Role::upload_untrusted;
    case Right::upload:
      return role >= Role::upload;
    case Right::maintain:
      return role >= Role::maintain;
    case Right::admin:
      return role == Role::admin;
  }
  return false;
}

// Who made a request. What an untrusted actor uploads gets a verdict, but bears on no other run.
struct Actor {
  std::string name;
  bool trusted = false;
  TokenId token;  // 0 where it is no stored token.
};

// What a CI system has signed about the job that holds its token.
struct JobClaims {
  std::string commit;  // Empty where the job may test another.
  std::string branch;
  std::string target;
  std::optional<std::int64_t> pr;
  bool is_pull = false;  // Even where its number is not known.
};

// Whoever made a request.
struct Identity {
  std::string name;
  std::optional<Role> role;  // None for someone who showed no credentials.
  std::string project;       // Where the role holds. Empty for everywhere.
  TokenId token;             // 0 where it is no stored token.
  std::optional<JobClaims> job;

  // An empty `where` asks about all projects at once.
  bool may(Right right, std::string_view where) const {
    return right == Right::none || (role && has_right(*role, right) && (project.empty() || project == where));
  }
};

struct Token {
  TokenId id;
  std::string name;
  std::string project;  // Empty for all.
  Role role = Role::read;
  TimePoint created;
  std::string made_by;
  std::optional<TimePoint> revoked;
};

// A token with its secret, which exists only in the answer that creates it.
struct NewToken {
  Token token;
  std::string secret;
};

}  // namespace deflake
