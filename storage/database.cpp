#include "storage/database.hpp"

#include <atomic>
#include <future>

#include "storage/address.hpp"
#include "storage/postgres/engine.hpp"
#include "storage/projects/projects.hpp"
#include "storage/sqlite/engine.hpp"

namespace deflake::storage {
namespace {

// Transactions that are done but for their shared commit.
struct Group {
  static constexpr std::size_t largest = 64;

  std::size_t members = 0;
  std::vector<std::function<void()>> after_commit;
  std::promise<void> outcome;
  std::string failure;  // Empty where the commit is on disk.
  std::shared_future<void> finished = outcome.get_future().share();
};

}  // namespace

// This server's writers that must take turns: all of them on SQLite, and those of one project on PostgreSQL.
// Whoever holds the mutex answers for the open group, and leaves it open only for one who is waiting to join.
struct Database::WriterQueue {
  // Commits the group, if there is one, and gives up the connection.
  void finish(Engine& engine) noexcept {
    if (const auto done = std::exchange(group, nullptr)) {
      try {
        if (!connection->in_transaction()) throw StorageError{"a write that shared this one's commit failed"};
        connection->commit();
        for (const auto& work : done->after_commit) work();
      } catch (const std::exception& error) {
        done->failure = error.what();
      }
      done->outcome.set_value();
    }
    if (connection) engine.end_writing(std::move(connection));
  }

  std::mutex mutex;
  std::atomic<int> waiting_to_join = 0;
  std::unique_ptr<Connection> connection;
  std::shared_ptr<Group> group;
};

Result<std::unique_ptr<Database>> Database::open(const std::string& address, std::size_t connections) {
  auto engine = is_postgres_url(address) ? open_postgres(address, connections) : open_sqlite(address);
  if (!engine) return fail(Errc::invalid, "cannot open {}: {}", without_secrets(address), engine.error().detail);
  return std::make_unique<Database>(std::move(*engine));
}

std::shared_ptr<Database::WriterQueue> Database::queue_for(const std::string& project) {
  const auto name = engine_->is_shared() ? project : "";
  const std::scoped_lock lock{queues_mutex_};
  auto queue = queues_[name].lock();
  if (queue) return queue;
  queues_[name] = queue = std::make_shared<WriterQueue>();
  std::erase_if(queues_, [](const auto& entry) { return entry.second.expired(); });
  return queue;
}

Transaction::Transaction(Database& database, Access access, std::string project_name)
    : engine_{database.engine()}, project_name_{std::move(project_name)}, together_{access == Access::write_together} {
  if (access == Access::read) {
    reader_ = engine_.begin_reading();
    return;
  }
  queue_ = database.queue_for(project_name_);
  begin_writing();
}

Connection& Transaction::connection() const { return reader_ ? *reader_ : *queue_->connection; }

void Transaction::begin_writing() {
  if (together_) ++queue_->waiting_to_join;
  writing_ = std::unique_lock{queue_->mutex};
  if (together_) --queue_->waiting_to_join;
  if (!together_) queue_->finish(engine_);
  try {
    if (queue_->group) return connection().execute("SAVEPOINT member");
    queue_->connection = engine_.begin_writing(project_name_);
  } catch (const std::exception&) {
    queue_->finish(engine_);
    throw;
  }
}

void Transaction::stop_writing() noexcept {
  const auto& group = queue_->group;
  const bool stays_open = group && group->members < Group::largest && together_ && queue_->waiting_to_join > 0 &&
                          connection().in_transaction();
  if (!stays_open) queue_->finish(engine_);
  writing_.unlock();
}

Transaction::~Transaction() {
  if (reader_) engine_.end_reading(std::move(reader_));
  if (!writing_) return;
  try {
    if (queue_->group) connection().run_script("ROLLBACK TO member; RELEASE member");
  } catch (const std::exception&) {
    connection().roll_back();  // Which fails the whole group.
  }
  stop_writing();
}

void Transaction::commit() {
  // This writes even where nothing has changed. So the answer to a repeated upload waits for a standby too, which the
  // first delivery may not have reached.
  save_project(*this);
  if (queue_->group) connection().execute("RELEASE member");
  connection().settle();
  if (!queue_->group) queue_->group = std::make_shared<Group>();
  const auto group = queue_->group;
  const auto finished = group->finished;
  ++group->members;
  std::ranges::move(after_commit_, std::back_inserter(group->after_commit));
  stop_writing();
  finished.wait();
  if (!group->failure.empty()) throw StorageError{group->failure};
}

void Transaction::after_commit(std::function<void()> work) {
  if (reader_) return work();
  after_commit_.push_back(std::move(work));
}

}  // namespace deflake::storage
