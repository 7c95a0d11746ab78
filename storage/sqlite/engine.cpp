#include "storage/sqlite/engine.hpp"

#include <filesystem>
#include <system_error>

#include <spdlog/spdlog.h>

#include "storage/caches.hpp"
#include "storage/projects/events.hpp"
#include "storage/sqlite/backup.hpp"
#include "storage/sqlite/connection.hpp"
#include "storage/sqlite/lock_file.hpp"
#include "storage/sqlite/migrations.hpp"

namespace deflake::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t pages_at_once = 128;
constexpr std::int64_t usual_log = 64 << 20;
constexpr std::int64_t room_for_an_upload = 4 << 20;

// The file's lock already says that there is no other server.
class SoleLease final : public Lease {
 public:
  bool hold() noexcept override { return true; }
};

class SqliteEngine final : public Engine {
 public:
  SqliteEngine(std::string path, bool private_memory)
      : path_{std::move(path)}, log_path_{path_ + "-wal"}, private_memory_{private_memory}, lock_{path_} {}
  SqliteEngine(const SqliteEngine&) = delete;
  SqliteEngine& operator=(const SqliteEngine&) = delete;
  ~SqliteEngine() override {
    if (changed_) lock_.note(*changed_, true);
  }

  // It writes nothing to a database that is up to date, so that a full disk does not keep the server from starting.
  Result<void> prepare(std::span<const EmbeddedFile> migrations) {
    writer_ = connect(FileAccess::write);
    const auto version = schema_version(*writer_, std::ssize(migrations)).value_or(0);
    // auto_vacuum has an effect only before the first table and before WAL mode.
    if (version == 0) writer_->run_script("PRAGMA auto_vacuum = INCREMENTAL");
    if (writer_->query("PRAGMA journal_mode = WAL").scalar<std::string>() != "wal") {
      return fail(Errc::unsupported, "its file system cannot hold SQLite's write-ahead log; use a local disk");
    }
    writer_->run_script(
        fmt::format("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {}; PRAGMA cache_size = -32768;"
                    "PRAGMA wal_autocheckpoint = 4000; PRAGMA secure_delete = ON",
                    usual_log));
    if (version > 0 && version < std::ssize(migrations)) {
      if (auto saved = back_up(path_, fmt::format("{}.schema-{}.backup", path_, version)); !saved) return saved;
    }
    if (auto migrated = migrate(*writer_, migrations); !migrated) return migrated;
    writer_->run_script("PRAGMA temp_store = MEMORY");  // For savepoints. A migration's sorts may be too large.
    writer_->run_script("PRAGMA busy_timeout = 2000");  // For readers, when the log is cut.
    sign_of_restore_ = version == 0 ? "" : lock_.sign_of_restore(newest_change(*writer_));
    try {
      take_over();
    } catch (const StorageError& error) {
      spdlog::warn("the database cannot be written yet: {}", error.what());
    }
    return {};
  }

  bool is_shared() const override { return false; }

  std::unique_ptr<Connection> begin_glancing() override {
    if (const std::scoped_lock lock{readers_mutex_}; !readers_.empty()) {
      auto reader = std::move(readers_.back());
      readers_.pop_back();
      return reader;
    }
    return connect(FileAccess::read);
  }

  std::unique_ptr<Connection> begin_reading() override {
    auto reader = begin_glancing();
    reader->execute("BEGIN");
    return reader;
  }

  void end_reading(std::unique_ptr<Connection> connection) noexcept override {
    connection->roll_back();
    const std::scoped_lock lock{readers_mutex_};
    readers_.push_back(std::move(connection));
  }

  std::unique_ptr<Connection> begin_writing(const std::string& /*project*/) override {
    if (!changed_) take_over();
    writer_->execute("BEGIN IMMEDIATE");
    return std::move(writer_);
  }

  void end_writing(std::unique_ptr<Connection> connection) noexcept override {
    connection->roll_back();
    writer_ = std::move(connection);
    cut_log_if_long();
  }

  void commit(Connection& writer, std::int64_t changed) override {
    writer.commit();
    if (changed > changed_) lock_.note(*(changed_ = changed), false);
  }

  void erase_traces() override { longest_log_ = 0; }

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
    auto connection = connect_to_file(path_, access, private_memory_);
    connection->caches = caches_;
    return connection;
  }

  // Comes before any write, which would hide the signs of a restore.
  void take_over() {
    if (!sign_of_restore_.empty()) record_restore(*writer_, sign_of_restore_);
    sign_of_restore_.clear();
    changed_ = newest_change(*writer_);
    lock_.note(*changed_, false);
    lock_.sync();
  }

  std::int64_t log_size() const noexcept {
    std::error_code none;
    const auto size = fs::file_size(log_path_, none);
    return none ? 0 : static_cast<std::int64_t>(size);
  }

  // SQLite starts its log afresh only at a moment without readers, which a busy server never has. This waits for those
  // that are under way, and later ones need no log. One that outlasts the wait, such as a backup, puts it off.
  void cut_log_if_long() noexcept {
    if (log_size() <= longest_log_) return;
    try {
      writer_->run_script("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (const std::exception& error) {
      spdlog::warn("the write-ahead log cannot be cut: {}", error.what());
    }
    longest_log_ = log_size() + usual_log;
  }

  std::string path_;
  fs::path log_path_;
  bool private_memory_;
  LockFile lock_;
  std::string sign_of_restore_;
  std::optional<std::int64_t> changed_;  // The newest in the file, once it is taken over.
  std::int64_t longest_log_ = usual_log;
  std::shared_ptr<Caches> caches_ = std::make_shared<Caches>();
  std::unique_ptr<Connection> writer_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> readers_;  // Last, so that the writer closes after them and checkpoints.
};

Result<std::unique_ptr<Engine>> open_file(const fs::path& file, bool private_memory) {
  const auto migrations = embedded_migrations();
  if (fs::exists(file)) {
    const auto version =
        schema_version(*connect_to_file(file, FileAccess::read, private_memory), std::ssize(migrations));
    if (!version) return fail(version.error());
  }
  auto engine = std::make_unique<SqliteEngine>(file, private_memory);
  if (const auto prepared = engine->prepare(migrations); !prepared) return fail(prepared.error());
  return engine;
}

}  // namespace

Result<std::unique_ptr<Engine>> open_sqlite(const std::string& path) {
  try {
    // One spelling for the lock's sake, and never one of SQLite's special names such as ":memory:".
    const auto file = fs::weakly_canonical(fs::absolute(path));
    if (fs::is_directory(file)) return fail(Errc::invalid, "it is a folder; name a file in it");
    try {
      return open_file(file, false);
    } catch (const NoSharedMemory&) {
      spdlog::warn("the disk is full, so no other program can read the database until the server is started again");
      return open_file(file, true);
    }
  } catch (const StorageError& error) {
    return fail(Errc::invalid, "{}", error.what());
  } catch (const fs::filesystem_error& error) {
    return fail(Errc::invalid, "{}", error.code().message());
  }
}

}  // namespace deflake::storage
