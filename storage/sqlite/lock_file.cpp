#include "storage/sqlite/lock_file.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/rows.hpp"

namespace deflake::storage {
namespace {

struct Mark {
  std::int64_t inode = 0;  // The lock file's own, since that may have been restored along with the database.
  std::int64_t changed = 0;
  std::int64_t stopped = 0;
};

}  // namespace

LockFile::LockFile(const std::string& database)
    : file_{::open((database + "-lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)} {
  if (file_ < 0) throw StorageError{std::generic_category().message(errno)};
  if (::flock(file_, LOCK_EX | LOCK_NB) == 0) return;
  ::close(file_);
  throw StorageError{"another deflake server is using it"};
}

LockFile::~LockFile() { ::close(file_); }

std::int64_t LockFile::inode() const noexcept {
  struct stat status {};
  ::fstat(file_, &status);
  return static_cast<std::int64_t>(status.st_ino);
}

std::string LockFile::sign_of_restore(std::int64_t changed) const {
  Mark its_mark;
  if (::pread(file_, &its_mark, sizeof its_mark, 0) != sizeof its_mark)
    return changed == 0 ? "" : "it was last served elsewhere";
  if (changed < its_mark.changed) return "it is older than the one that was last served here";
  const bool is_another = its_mark.inode != inode() || (its_mark.stopped != 0 && changed != its_mark.changed);
  return is_another && changed != 0 ? "it is a copy" : "";
}

void LockFile::sync() const noexcept { ::fsync(file_); }

void LockFile::note(std::int64_t changed, bool stopped) const noexcept {
  const Mark its_mark{inode(), changed, stopped ? 1 : 0};
  [[maybe_unused]] const auto written =
      ::pwrite(file_, &its_mark, sizeof its_mark, 0);  // One that lags shows no restore.
}

}  // namespace deflake::storage
