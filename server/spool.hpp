#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace deflake::server {

// A body on its way in: in memory while small, then in a file without a name, so that waiting uploads cost no memory
// and a crash leaves nothing behind. Throws std::system_error when the disk fails.
class Spool {
 public:
  explicit Spool(const std::filesystem::path& folder) : folder_{&folder} {}

  void append(std::string_view bytes);
  std::size_t size() const { return size_; }
  const std::filesystem::path& folder() const { return *folder_; }

  // Passes the content on a piece at a time, until `use` returns false.
  void read(const std::function<bool(std::string_view)>& use);
  std::string take();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void write(std::string_view bytes);

  const std::filesystem::path* folder_;
  std::string memory_;
  std::unique_ptr<std::FILE, Close> file_;
  std::size_t size_ = 0;
};

}  // namespace deflake::server
