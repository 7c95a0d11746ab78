#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace deflake::server {

// Where bodies wait, and how much of them may.
struct SpoolSpace {
  std::filesystem::path folder;
  std::size_t limit = 0;
  std::atomic<std::int64_t>& used;
};

struct SpoolFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A body on its way in: in memory while there is little, then in a file without a name, so that waiting uploads cost
// no memory and a crash leaves nothing behind. Throws std::system_error when the disk fails, and SpoolFull.
class Spool {
 public:
  explicit Spool(SpoolSpace& space) : claim_{&space, Release{0}} {}

  // Claims room for a body of this size, so that it is refused now or not at all.
  void expect(std::size_t size);
  void append(std::string_view bytes);
  std::size_t size() const { return size_; }
  // An empty one that takes over this one's claim, for what this one decodes to.
  Spool successor();

  // Passes the content on a piece at a time, until `use` returns false.
  void read(const std::function<bool(std::string_view)>& use);
  std::string take();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  struct Release {
    std::size_t bytes;
    void operator()(SpoolSpace* space) const { space->used -= static_cast<std::int64_t>(bytes); }
  };

  void write(std::string_view bytes);

  std::unique_ptr<SpoolSpace, Release> claim_;
  std::string memory_;
  std::unique_ptr<std::FILE, Close> file_;
  std::size_t size_ = 0;
};

}  // namespace deflake::server
