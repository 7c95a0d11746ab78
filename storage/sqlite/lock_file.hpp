#pragma once

#include <cstdint>
#include <string>

namespace deflake::storage {

// Keeps other processes of ours from a database file for as long as it lives. It locks a file beside the database:
// closing any descriptor of the database itself would drop SQLite's own locks.
// That file also says how far the database had come, which a copy that is put in its place does not change.
class LockFile {
 public:
  // Throws StorageError where another has it.
  explicit LockFile(const std::string& database);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  // What shows that a database with this newest change is not the one that was last served here, or "".
  std::string sign_of_restore(std::int64_t changed) const;
  // Unless the server has `stopped`, a crash may leave the database ahead of this.
  void note(std::int64_t changed, bool stopped) const noexcept;
  void sync() const noexcept;

 private:
  std::int64_t inode() const noexcept;

  int file_;
};

}  // namespace deflake::storage
