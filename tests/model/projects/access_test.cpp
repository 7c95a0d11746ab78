#include "model/projects/access.hpp"

#include <string>

#include "tests/support/facts.hpp"

namespace deflake::tables::access_test {
namespace {

std::string roles_with(Right right) {
  std::string roles;
  for (const auto role : {Role::upload_untrusted, Role::read, Role::upload, Role::maintain, Role::admin}) {
    if (has_right(role, right)) roles = join_present({roles, name_of(role)}, " ");
  }
  return roles;
}

TEST_CASE("each right belongs to these roles") {
  check_rows({
      {"what needs no right", roles_with(Right::none), "upload_untrusted read upload maintain admin"},
      {"reading the list", roles_with(Right::read_list), "upload_untrusted read upload maintain admin"},
      {"reading all else", roles_with(Right::read), "read upload maintain admin"},
      {"an untrusted upload", roles_with(Right::upload_untrusted), "upload_untrusted upload maintain admin"},
      {"a trusted one", roles_with(Right::upload), "upload maintain admin"},
      {"changing the list", roles_with(Right::maintain), "maintain admin"},
      {"settings and tokens", roles_with(Right::admin), "admin"},
  });
}

TEST_CASE("a role holds in its own project, or without one in all") {
  const Identity of_shop{.role = Role::upload, .project = "shop"};
  const Identity of_all{.role = Role::upload};
  check_rows<bool>({
      {"its own project", of_shop.may(Right::upload, "shop"), true},
      {"a right that the role lacks", of_shop.may(Right::maintain, "shop"), false},
      {"another project", of_shop.may(Right::read_list, "bank"), false},
      {"all projects at once", of_shop.may(Right::read, ""), false},
      {"a role for all, in one", of_all.may(Right::upload, "bank"), true},
      {"and in all at once", of_all.may(Right::read, ""), true},
      {"no credentials", Identity{}.may(Right::read_list, "shop"), false},
      {"which some requests do not need", Identity{}.may(Right::none, "shop"), true},
  });
}

}  // namespace
}  // namespace deflake::tables::access_test
