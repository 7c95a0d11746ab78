#include "storage/database.hpp"

#include <future>

#include "storage/address.hpp"
#include "storage/postgres/engine.hpp"
#include "storage/projects/projects.hpp"
#include "storage/sqlite/engine.hpp"
#include "storage/stamp.hpp"
#include "storage/turns.hpp"

namespace deflake::storage {

// Transactions that are done but for their shared commit.
struct CommitGroup {
  static constexpr std::size_t largest = 64;

  void await() const {
    std::shared_future{finished}.wait();
    if (!failure.empty()) throw StorageError{failure};
  }

  std::size_t members = 0;
  std::map<std::string, Project> projects;  // By the name under which they were opened. Each is saved once, at the end.
  std::vector<std::function<void()>> after_commit;
  std::promise<void> outcome;
  std::string failure;  // Empty where the commit is on disk.
  std::shared_future<void> finished = outcome.get_future().share();
};

// This server's writers that must take turns: all of them on SQLite, and those of one project on PostgreSQL.
// Whoever has the turn answers for the open group, and leaves it open only for a next one who joins it.
struct Database::WriterQueue {
  // Commits the group, if there is one, and gives up the connection.
  void finish(Engine& engine) noexcept {
    if (const auto done = std::exchange(group, nullptr)) {
      try {
        if (!connection->in_transaction()) throw StorageError{"a write that shared this one's commit failed"};
        std::int64_t changed = 0;
        for (const auto& [name, project] : done->projects) {
          save_project(*connection, project);
          changed = std::max(changed, project.changed);
        }
        engine.commit(*connection, changed);
        for (const auto& work : done->after_commit) work();
      } catch (const std::exception& error) {
        done->failure = error.what();
      }
      done->outcome.set_value();
    }
    if (connection) engine.end_writing(std::move(connection));
  }

  Turns turns;
  std::unique_ptr<Connection> connection;
  std::shared_ptr<CommitGroup> group;
};

Result<std::unique_ptr<Database>> Database::open(const std::string& address, const EngineOptions& options) {
  auto engine = is_postgres_url(address) ? open_postgres(address, options) : open_sqlite(address);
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
  if (access == Access::glance || access == Access::read) {
    reader_ = access == Access::read ? engine_.begin_reading() : engine_.begin_glancing();
    return;
  }
  queue_ = database.queue_for(project_name_);
  begin_writing(false);
}

Connection& Transaction::connection() const { return reader_ ? *reader_ : *queue_->connection; }

void Transaction::begin_writing(bool returns) {
  queue_->turns.take(project_name_, together_, returns);
  ++work_done.turns;
  writing_since_ = std::chrono::steady_clock::now();
  try {
    if (queue_->group) return connection().execute("SAVEPOINT member");
    queue_->connection = engine_.begin_writing(project_name_);
  } catch (const std::exception&) {
    together_ = false;
    stop_writing(false);
    throw;
  }
}

void Transaction::stop_writing(bool keeps_project) noexcept {
  const auto held = std::chrono::steady_clock::now() - *std::exchange(writing_since_, std::nullopt);
  queue_->turns.pass(project_name_, held, keeps_project, [&](bool next_joins) {
    const auto& group = queue_->group;
    const bool stays_open =
        group && group->members < CommitGroup::largest && together_ && next_joins && connection().in_transaction();
    if (!stays_open) queue_->finish(engine_);
  });
}

Transaction::~Transaction() {
  if (reader_) engine_.end_reading(std::move(reader_));
  if (!writing_since_) return;
  try {
    if (queue_->group) connection().run_script("ROLLBACK TO member; RELEASE member");
  } catch (const std::exception&) {
    connection().roll_back();  // Which fails the whole group.
  }
  stop_writing(false);
}

bool Transaction::open(const std::string& name, const std::function<std::optional<Project>()>& load) {
  if (!reader_ && name != project_name_) throw std::logic_error{"a transaction opens a project that it has not locked"};
  const bool is_in_group = !reader_ && queue_->group && queue_->group->projects.contains(name);
  auto found = is_in_group ? queue_->group->projects.at(name) : load();
  if (!found) return false;
  project = std::move(*found);
  memo_ = {};
  if (reader_) return true;
  const std::scoped_lock lock{caches().memos_mutex};
  if (auto kept = caches().memos.extract(project.id); kept && kept.mapped().changed == project.changed)
    memo_ = std::move(kept.mapped());
  project.changed = stamp_after(project.changed);
  return true;
}

// The project is saved even where nothing else has changed. So the answer to a repeated upload waits for a standby
// too, which the first delivery may not have reached.
std::shared_ptr<CommitGroup> Transaction::join_group() {
  if (queue_->group) connection().execute("RELEASE member");
  connection().settle();
  if (!queue_->group) queue_->group = std::make_shared<CommitGroup>();
  auto& group = *queue_->group;
  ++group.members;
  if (project.id) group.projects.insert_or_assign(project_name_, project);
  std::ranges::move(std::exchange(after_commit_, {}), std::back_inserter(group.after_commit));
  return queue_->group;
}

void Transaction::commit() {
  const auto group = join_group();
  if (project.id) {
    memo_.changed = project.changed;
    const std::scoped_lock lock{caches().memos_mutex};
    if (caches().memos.size() > Caches::max_projects) caches().memos.clear();
    caches().memos.insert_or_assign(project.id, std::move(memo_));
  }
  stop_writing(false);
  group->await();
}

void Transaction::read_aside(const std::function<void()>& work) {
  if (reader_ || together_ || engine_.is_shared()) return work();
  const auto group = std::exchange(has_written_, false) ? join_group() : nullptr;
  stop_writing(true);
  std::exception_ptr error;
  try {
    if (group) group->await();
    reader_ = engine_.begin_reading();
    work();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  if (reader_) engine_.end_reading(std::move(reader_));
  begin_writing(true);
  if (error) std::rethrow_exception(error);
  project.changed = stamp_after(project.changed);
}

void Transaction::after_commit(std::function<void()> work) {
  if (reader_) return work();
  after_commit_.push_back(std::move(work));
}

void Transaction::execute_with(std::string_view sql, std::span<const Value> values) {
  has_written_ = true;
  memo_.forget_table_of(sql);
  connection().execute(sql, values);
}

void Transaction::insert_rows(std::string_view into, std::size_t rows, std::span<const Value> values,
                              std::string_view on_conflict) {
  const auto width = values.size() / rows;
  thread_local std::map<std::pair<std::size_t, std::size_t>, std::string> lists;
  auto& list = lists[{rows, width}];
  for (std::size_t row = list.empty() ? 0 : rows; row < rows; ++row)
    list += fmt::format("{}({})", row == 0 ? "" : ", ", placeholders(width, row * width + 1));
  execute_with(fmt::format("INSERT INTO {} VALUES {} {}", into, list, on_conflict), values);
}

}  // namespace deflake::storage
