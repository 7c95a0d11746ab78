#include "storage/address.hpp"

namespace deflake::storage {

bool is_postgres_url(std::string_view address) {
  return address.starts_with("postgresql://") || address.starts_with("postgres://");
}

std::string without_secrets(std::string_view address) {
  if (!is_postgres_url(address)) return std::string{address};
  const auto scheme = address.substr(0, address.find("//") + 2);
  auto rest = address.substr(scheme.size());
  // A password that was not escaped may hold '@' or '?', and then there is no telling where it ends.
  const auto user_end = rest.rfind('@');
  if (user_end != rest.npos && rest.find('?') < user_end) return std::string{scheme} + "…";
  rest.remove_prefix(user_end + 1);
  return std::string{scheme}.append(rest.substr(0, rest.find('?')));
}

}  // namespace deflake::storage
