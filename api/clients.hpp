#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace deflake::api {

// The clients that `make release` has put in a folder, as far as they are of this server's version.
class Clients {
 public:
  explicit Clients(std::filesystem::path folder = {}) : folder_{std::move(folder)} {}

  struct File {
    std::string system;  // Such as "linux-arm64".
    std::string name;
    std::string sha256;  // As it was built.
  };
  std::vector<File> files() const;
  bool has_any() const { return !files().empty(); }

  // Empty where there is none of this name. It lasts as long as this does.
  std::string_view content_of(const std::string& name);

 private:
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, std::string> contents_;  // By checksum, so that the folder may be filled anew.
};

// Where a package has them, or else a build.
std::filesystem::path usual_folder_of_clients();

}  // namespace deflake::api
