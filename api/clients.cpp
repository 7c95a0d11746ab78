#include "api/clients.hpp"

#include <fstream>
#include <iterator>

#include <absl/strings/escaping.h>

#include "service/projects/secrets.hpp"
#include "util/regex.hpp"
#include "util/system/system.hpp"

namespace deflake::api {

std::vector<Clients::File> Clients::files() const {
  static const RE2 entry{R"(^([0-9a-f]{64})  (deflake-)" + RE2::QuoteMeta(DEFLAKE_VERSION) +
                         R"(-(\w+-\w+)(?:\.exe)?)$)"};
  std::vector<File> files;
  std::ifstream checksums{folder_ / "SHA256SUMS"};
  for (std::string line; std::getline(checksums, line);) {
    const auto found = groups<3>(entry, line);
    if (std::error_code ignored; found && is_regular_file(folder_ / found->at(1), ignored))
      files.push_back({std::string{found->at(2)}, std::string{found->at(1)}, std::string{found->at(0)}});
  }
  return files;
}

std::string_view Clients::content_of(const std::string& name) {
  const auto all = files();
  const auto file = std::ranges::find(all, name, &File::name);
  if (file == all.end()) return {};
  const std::scoped_lock lock{mutex_};
  if (const auto kept = contents_.find(file->sha256); kept != contents_.end()) return kept->second;
  std::ifstream stream{folder_ / name, std::ios::binary};
  std::string content{std::istreambuf_iterator<char>{stream}, {}};
  if (absl::BytesToHexString(service::sha256(content)) != file->sha256) return {};
  return contents_[file->sha256] = std::move(content);
}

std::filesystem::path usual_folder_of_clients() {
  const auto here = std::filesystem::path{own_program()}.parent_path();
  return here.filename() == "bin" ? here.parent_path() / "share/deflake/clients" : here / "clients";
}

}  // namespace deflake::api
