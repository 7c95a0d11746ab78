#include "service/service.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "storage/projects.hpp"

namespace deflake::service {

Result<void> check_project_name(const std::string& name) {
  const auto allowed = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; };
  if (!name.empty() && name.size() <= 100 && name.front() != '.' && std::ranges::all_of(name, allowed)) return {};
  return fail(Errc::malformed, "{} cannot name a project: use up to 100 letters, digits, '-', '_' and '.'",
              quote(name));
}

Result<void> open_existing(storage::Transaction& db, const Service& /*service*/, const Call& call) {
  if (auto valid = check_project_name(call.project); !valid) return valid;
  if (!storage::open_project(db, call.project)) {
    return fail(Errc::not_found, "There is no project {}. A project appears with its first upload",
                quote(call.project));
  }
  return {};
}

Result<void> open_or_create(storage::Transaction& db, const Service& /*service*/, const Call& call) {
  if (auto valid = check_project_name(call.project); !valid) return valid;
  storage::open_or_create_project(db, call.project);
  return {};
}

}  // namespace deflake::service
