#include "service/insights/owners.hpp"

#include "reports/encoding.hpp"
#include "storage/projects/projects.hpp"

namespace deflake::service {
namespace {

OwnersFile with_reading(OwnersFile file) {
  const insights::CodeOwners owners{file.content, file.root};
  file.rules = static_cast<std::int64_t>(owners.size());
  file.warnings = owners.warnings();
  return file;
}

}  // namespace

insights::CodeOwners code_owners(Transaction& db) {
  const auto file = storage::load_owners_file(db);
  return {file.content, file.root};
}

Result<OwnersFile> get_owners(const Service& service, const Call& call) {
  return read_project<OwnersFile>(service, call,
                                  [](Transaction& db) { return with_reading(storage::load_owners_file(db)); });
}

Result<OwnersFile> set_owners(const Service& service, const Call& call, OwnersFile file) {
  file.content = reports::to_utf8(std::move(file.content));
  if (!contains(file.content, "\n")) std::ranges::replace(file.content, '\r', '\n');
  if (std::ranges::any_of(file.content, [](char c) { return is_control(c) && !is_space(c); }))
    return fail(Errc::unsupported, "This is no CODEOWNERS file: it is not text");
  file = with_reading(std::move(file));
  if (!file.warnings.empty() && !contains(file.content, "@"))
    return fail(Errc::invalid, "This is no CODEOWNERS file: it names no owner. {}", file.warnings.front());
  if (!file.warnings.empty() && file.rules == 0)
    return fail(Errc::invalid, "This CODEOWNERS file has no rule. {}", file.warnings.front());
  return write_project<OwnersFile>(service, call, Missing::create, [&](Transaction& db) {
    if (file.rules == 0) file.warnings.emplace_back("This CODEOWNERS file is empty, so no test has an owner now");
    storage::save_owners_file(db, file);
    return file;
  });
}

}  // namespace deflake::service
