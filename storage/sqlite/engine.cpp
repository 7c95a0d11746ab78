#include "storage/sqlite/engine.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "storage/caches.hpp"
#include "storage/sqlite/backup.hpp"
#include "storage/sqlite/connection.hpp"
#include "storage/sqlite/migrations.hpp"

namespace deflake::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t pages_at_once = 128;
constexpr std::int64_t room_for_an_upload = 4 << 20;

// The file's lock already says that there is no other server.
class SoleLease final : public Lease {
 public:
  bool hold() noexcept override { return true; }
};

class SqliteEngine final : public Engine {
 public:
  explicit SqliteEngine(std::string path) : path_{std::move(path)}, lock_{path_} {}

  Result<void> prepare(std::span<const EmbeddedFile> migrations) {
    writer_ = connect(FileAccess::write);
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
    auto migrated = migrate(*writer_, migrations);
    writer_->run_script("PRAGMA temp_store = MEMORY");  // For savepoints. A migration's sorts may be too large.
    return migrated;
  }

  bool is_shared() const override { return false; }

  std::unique_ptr<Connection> begin_reading() override {
    std::unique_ptr<Connection> reader;
    if (const std::scoped_lock lock{readers_mutex_}; !readers_.empty()) {
      reader = std::move(readers_.back());
      readers_.pop_back();
    }
    if (!reader) reader = connect(FileAccess::read);
    reader->execute("BEGIN");
    return reader;
  }

  void end_reading(std::unique_ptr<Connection> connection) noexcept override {
    connection->roll_back();
    const std::scoped_lock lock{readers_mutex_};
    readers_.push_back(std::move(connection));
  }

  std::unique_ptr<Connection> begin_writing(const std::string& /*project*/) override {
    writer_->execute("BEGIN IMMEDIATE");
    return std::move(writer_);
  }

  void end_writing(std::unique_ptr<Connection> connection) noexcept override {
    connection->roll_back();
    writer_ = std::move(connection);
  }

  ProjectId new_project_id(Connection& writer) override {
    return ProjectId{writer.number("SELECT max(id) FROM projects") + 1};
  }

  // Gives free pages back to the file system, once there are many.
  bool needs_tidying(Connection& reader) override {
    const auto free = reader.number("PRAGMA freelist_count");
    return free > 64 && free > reader.number("PRAGMA page_count") / 20;
  }

  bool tidy(Connection& writer) override {
    const auto free = writer.number("PRAGMA freelist_count");
    writer.run_script(fmt::format("PRAGMA incremental_vacuum({})", pages_at_once));
    return writer.number("PRAGMA freelist_count") < free;
  }

  void check_ready() override {
    auto reader = begin_reading();
    reader->number("SELECT max(id) FROM projects");
    end_reading(std::move(reader));
    if (space().free < room_for_an_upload) throw StorageError{"its disk is full"};
  }

  Space space() override {
    std::error_code error;
    Space space{.free = static_cast<std::int64_t>(fs::space(path_, error).available)};
    for (const auto& file : {path_, path_ + "-wal"}) {
      const auto size = fs::file_size(file, error);
      if (!error) space.used += static_cast<std::int64_t>(size);
    }
    return space;
  }

  std::unique_ptr<Lease> make_lease() override { return std::make_unique<SoleLease>(); }

 private:
  std::unique_ptr<Connection> connect(FileAccess access) const {
    auto connection = connect_to_file(path_, access);
    connection->caches = caches_;
    return connection;
  }

  std::string path_;
  FileLock lock_;
  std::shared_ptr<Caches> caches_ = std::make_shared<Caches>();
  std::unique_ptr<Connection> writer_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> readers_;  // Last, so that the writer closes after them and checkpoints.
};

}  // namespace

FileLock::FileLock(const std::string& database)
    : file_{::open((database + "-lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644)} {
  if (file_ < 0) throw StorageError{std::generic_category().message(errno)};
  if (::flock(file_, LOCK_EX | LOCK_NB) == 0) return;
  ::close(file_);
  throw StorageError{"another deflake server is using it"};
}

FileLock::~FileLock() { ::close(file_); }

Result<std::unique_ptr<Engine>> open_sqlite(const std::string& path) {
  try {
    // One spelling for the lock's sake, and never one of SQLite's special names such as ":memory:".
    const auto file = fs::weakly_canonical(fs::absolute(path));
    const auto migrations = embedded_migrations();
    if (fs::is_directory(file)) return fail(Errc::invalid, "it is a folder; name a file in it");
    if (fs::exists(file)) {
      const auto version = schema_version(*connect_to_file(file, FileAccess::read), std::ssize(migrations));
      if (!version) return fail(version.error());
    }
    auto engine = std::make_unique<SqliteEngine>(file);
    if (const auto prepared = engine->prepare(migrations); !prepared) return fail(prepared.error());
    return engine;
  } catch (const StorageError& error) {
    return fail(Errc::invalid, "{}", error.what());
  } catch (const fs::filesystem_error& error) {
    return fail(Errc::invalid, "{}", error.code().message());
  }
}

}  // namespace deflake::storage
