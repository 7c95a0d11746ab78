#include "storage/sqlite/backup.hpp"

#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "storage/sqlite/connection.hpp"
#include "storage/sqlite/migrations.hpp"

namespace deflake::storage {
namespace {

namespace fs = std::filesystem;

void sync_to_disk(const fs::path& path, int flags) {
  const int file = ::open(path.c_str(), flags | O_CLOEXEC, 0600);
  const int error = file < 0 || ::fsync(file) != 0 ? errno : 0;
  if (file >= 0) ::close(file);
  if (error != 0) throw std::system_error{error, std::generic_category()};
}

Result<void> write_copy(const fs::path& database, const fs::path& partial) {
  const auto source = connect_to_file(database, FileAccess::read);
  if (const auto version = schema_version(*source, INT64_MAX); !version) return fail(version.error());
  fs::remove(partial);
  sync_to_disk(partial, O_WRONLY | O_CREAT | O_EXCL);  // Made here, so that only its owner can read it.
  source->execute("VACUUM INTO ?1", values_of(partial.string()));
  const auto check = connect_to_file(partial, FileAccess::read)->query("PRAGMA quick_check(1)").scalar<std::string>();
  if (check != "ok") return fail(Errc::invalid, "the copy is damaged ({})", check.value_or(""));
  sync_to_disk(partial, O_RDONLY);
  return {};
}

}  // namespace

Result<void> back_up(const std::string& database, const std::string& destination) {
  const auto target = fs::absolute(destination);
  const auto partial = target.string() + ".partial";
  const auto refuse = [&](std::string_view why) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    fs::remove(partial + "-journal", ignored);
    return fail(Errc::invalid, "cannot back up {} to {}: {}", database, destination, why);
  };
  try {
    if (!fs::is_regular_file(database)) return refuse("there is no such database file");
    if (fs::is_directory(target)) return refuse("it is a folder; name a file in it");
    const auto source = fs::canonical(database);
    for (const auto* suffix : {"", "-wal", "-shm", "-lock"}) {
      if (fs::weakly_canonical(target) == source.string() + suffix) return refuse("that is the database itself");
    }
    // SQLite would take the log of the file that was there for that of the copy.
    if (fs::exists(target.string() + "-wal")) return refuse("a database of that name is in use, or was not closed");
    if (const auto written = write_copy(source, partial); !written) return refuse(written.error().detail);
    fs::rename(partial, target);
    sync_to_disk(target.parent_path(), O_RDONLY);
    return {};
  } catch (const StorageError& error) {
    return refuse(error.what());
  } catch (const std::system_error& error) {
    return refuse(error.code().message());
  }
}

}  // namespace deflake::storage
