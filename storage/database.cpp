#include "storage/database.hpp"

#include <cerrno>
#include <filesystem>
#include <future>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "storage/backup.hpp"
#include "storage/caches.hpp"
#include "storage/migrations.hpp"
#include "storage/projects.hpp"

namespace deflake::storage {

// Locks a file beside the database. Closing any descriptor of the database itself would drop SQLite's own locks.
class Database::FileLock {
 public:
  explicit FileLock(const std::string& path) : file_{::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)} {
    if (file_ < 0) throw StorageError{std::generic_category().message(errno)};
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { ::close(file_); }

  bool try_lock() const { return ::flock(file_, LOCK_EX | LOCK_NB) == 0; }

 private:
  int file_;
};

struct Database::Group {
  static constexpr std::size_t largest = 64;

  std::size_t members = 0;
  std::vector<std::function<void()>> after_commit;
  std::promise<void> outcome;
  std::string failure;  // Empty where the commit is on disk.
  std::shared_future<void> finished = outcome.get_future().share();
};

Database::Database(std::string path) : path_{std::move(path)}, caches_{std::make_unique<Caches>()} {}

Database::~Database() = default;

Result<std::unique_ptr<Database>> Database::open(const std::string& path) {
  const auto refuse = [&](std::string_view why) { return fail(Errc::invalid, "cannot open {}: {}", path, why); };
  try {
    // One spelling for the lock's sake, and never one of SQLite's special names such as ":memory:".
    std::unique_ptr<Database> database{
        new Database{std::filesystem::weakly_canonical(std::filesystem::absolute(path))}};
    const auto prepared = database->prepare();
    if (!prepared) return refuse(prepared.error().detail);
    return database;
  } catch (const StorageError& error) {
    return refuse(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return refuse(error.code().message());
  }
}

Result<void> Database::prepare() {
  const auto migrations = embedded_migrations();
  if (std::filesystem::is_directory(path_)) return fail(Errc::invalid, "it is a folder; name a file in it");
  if (std::filesystem::exists(path_)) {
    Connection probe{path_, Access::read};
    const auto version = schema_version(probe, std::ssize(migrations));
    if (!version) return fail(version.error());
  }
  lock_ = std::make_unique<FileLock>(path_ + "-lock");
  if (!lock_->try_lock()) return fail(Errc::conflict, "another deflake server is using it");

  writer_ = std::make_unique<Connection>(path_, Access::write);
  // auto_vacuum has an effect only before the first table and before WAL mode.
  writer_->run_script("PRAGMA auto_vacuum = INCREMENTAL");
  if (writer_->query("PRAGMA journal_mode = WAL").scalar<std::string>() != "wal") {
    return fail(Errc::unsupported, "its file system cannot hold SQLite's write-ahead log; use a local disk");
  }
  writer_->run_script(
      "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -32768;"
      "PRAGMA wal_autocheckpoint = 4000");
  if (const auto version = schema_version(*writer_, std::ssize(migrations)).value_or(0);
      version > 0 && version < std::ssize(migrations)) {
    if (auto saved = back_up(path_, fmt::format("{}.schema-{}.backup", path_, version)); !saved) return saved;
  }
  return migrate(*writer_, migrations);
}

Database::Space Database::space() const {
  std::error_code error;
  Space space{.free = static_cast<std::int64_t>(std::filesystem::space(path_, error).available)};
  for (const auto& file : {path_, path_ + "-wal"}) {
    const auto size = std::filesystem::file_size(file, error);
    if (!error) space.used += static_cast<std::int64_t>(size);
  }
  return space;
}

std::unique_ptr<Connection> Database::take_reader() {
  if (const std::scoped_lock lock{readers_mutex_}; !readers_.empty()) {
    auto reader = std::move(readers_.back());
    readers_.pop_back();
    return reader;
  }
  return std::make_unique<Connection>(path_, Access::read);
}

void Database::return_reader(std::unique_ptr<Connection> reader) {
  const std::scoped_lock lock{readers_mutex_};
  readers_.push_back(std::move(reader));
}

void Database::finish_group() noexcept {
  const auto group = std::exchange(group_, nullptr);
  try {
    if (!writer_->in_transaction()) throw StorageError{"a write that shared this one's commit failed"};
    writer_->execute("COMMIT");
    for (const auto& work : group->after_commit) work();
  } catch (const std::exception& error) {
    writer_->roll_back();
    group->failure = error.what();
  }
  group->outcome.set_value();
}

Transaction::Transaction(Database& database, Access access)
    : database_{database}, together_{access == Access::write_together} {
  if (access != Access::read) {
    begin_writing();
    return;
  }
  reader_ = database.take_reader();
  reader_->execute("BEGIN");
}

// Whoever holds the lock answers for the open group: it leaves it open only for one who is waiting to join.
void Transaction::begin_writing() {
  if (together_) ++database_.waiting_to_join_;
  writing_ = std::unique_lock{database_.writer_mutex_};
  if (together_) --database_.waiting_to_join_;
  if (database_.group_ && !together_) database_.finish_group();
  try {
    connection().execute(database_.group_ ? "SAVEPOINT member" : "BEGIN IMMEDIATE");
  } catch (const StorageError&) {
    if (database_.group_) database_.finish_group();
    throw;
  }
}

void Transaction::stop_writing() noexcept {
  const auto& group = database_.group_;
  const bool stays_open = together_ && database_.waiting_to_join_ > 0 && connection().in_transaction();
  if (group && !(stays_open && group->members < Database::Group::largest)) database_.finish_group();
  writing_.unlock();
}

Transaction::~Transaction() {
  if (reader_) {
    reader_->roll_back();
    database_.return_reader(std::move(reader_));
  } else if (writing_) {
    try {
      database_.group_ ? connection().run_script("ROLLBACK TO member; RELEASE member") : connection().roll_back();
    } catch (const StorageError&) {
      connection().roll_back();  // Which fails the whole group.
    }
    stop_writing();
  }
}

void Transaction::commit() {
  save_project(*this);
  auto group = database_.group_;
  if (group) connection().execute("RELEASE member");
  if (!group) group = database_.group_ = std::make_shared<Database::Group>();
  ++group->members;
  std::ranges::move(after_commit_, std::back_inserter(group->after_commit));
  const auto finished = group->finished;
  stop_writing();
  finished.wait();
  if (!group->failure.empty()) throw StorageError{group->failure};
}

void Transaction::after_commit(std::function<void()> work) {
  if (reader_) return work();
  after_commit_.push_back(std::move(work));
}

}  // namespace deflake::storage
