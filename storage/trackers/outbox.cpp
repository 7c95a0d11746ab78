#include "storage/trackers/outbox.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t tasks_to_load = 500;

const Columns channel_columns{
    "name, last_decision, last_run, failures, paused_until, last_success, last_error, last_error_time"};
const auto channel_fields = [](auto& c) {
  return std::tie(c.name, c.last_decision, c.last_run, c.failures, c.paused_until, c.last_success, c.last_error,
                  c.last_error_time);
};

void add_task(Transaction& db, const std::string& channel, const Task& task) {
  constexpr auto waiting =
      "SELECT 1 FROM tasks WHERE project = ?1 AND channel = ?2 AND kind = ?3 AND subject = ?4 AND attempts = 0 "
      "AND not_before <= ?5";
  const bool once = task.kind != TaskKind::decision && task.kind != TaskKind::message;
  if (once && db.exists(waiting, channel, task.kind, task.subject, std::max(task.created, task.not_before))) return;
  db.execute(
      "INSERT INTO tasks SELECT ?1, ?2, coalesce(max(id), 0) + 1, ?3, ?4, ?5, ?6, 0, ?7 FROM tasks WHERE project = ?1 "
      "AND channel = ?2",
      channel, task.kind, task.subject, task.created, task.not_before, task.payload);
  // It does all that they would, which would otherwise pile up while the other side refuses.
  if (task.kind == TaskKind::pull || task.kind == TaskKind::status)
    db.execute("DELETE FROM tasks WHERE project = ?1 AND channel = ?2 AND kind = ?3 AND subject = ?4 AND attempts > 0",
               channel, task.kind, task.subject);
}

}  // namespace

std::optional<Channel> find_channel(Transaction& db, const std::string& name) {
  static const auto sql =
      fmt::format("SELECT {} FROM channels WHERE project = ?1 AND name = ?2", channel_columns.names);
  return first_of(db.all<Channel>(channel_fields, sql, name));
}

ChannelStatus status_of_channel(Transaction& db, const std::string& name, TimePoint now) {
  ChannelStatus status{find_channel(db, name).value_or(Channel{name})};
  auto rows = db.query(
      "SELECT count(*), coalesce(sum(CASE WHEN attempts > 0 AND not_before > ?3 THEN 1 ELSE 0 END), 0), "
      "coalesce(min(created), ?3) "
      "FROM tasks WHERE project = ?1 AND channel = ?2",
      name, now);
  TimePoint oldest = now;
  if (rows.next()) rows.read(status.waiting, status.retrying, oldest);
  status.last_delivery = db.scalar<TimePoint>(
      "SELECT last_delivery FROM channels WHERE project = ?1 AND name = ?2 AND last_delivery IS NOT NULL", name);
  status.lag = std::max(now - oldest, Duration{});
  return status;
}

std::vector<Task> due_tasks(Transaction& db, const std::string& channel, TimePoint now) {
  const auto fields = [](Task& t) {
    return std::tie(t.kind, t.subject, t.payload, t.created, t.not_before, t.id, t.attempts);
  };
  return db.all<Task>(fields,
                      "SELECT kind, subject, payload, created, not_before, id, attempts FROM tasks "
                      "WHERE project = ?1 AND channel = ?2 AND not_before <= ?3 "
                      "ORDER BY CASE kind WHEN 'status' THEN 0 WHEN 'pull' THEN 2 ELSE 1 END, id LIMIT ?4",
                      channel, now, tasks_to_load);
}

std::string find_note(Transaction& db, const std::string& channel, const std::string& name) {
  return db
      .scalar<std::string>("SELECT content FROM channel_notes WHERE project = ?1 AND channel = ?2 AND name = ?3",
                           channel, name)
      .value_or("");
}

void rename_notes(Transaction& db, const std::string& channel, const std::string& from, const std::string& to) {
  OutboxChange change;
  for (const auto& name :
       db.column<std::string>("SELECT name FROM channel_notes WHERE project = ?1 AND channel = ?2", channel)) {
    if (!name.starts_with(from)) continue;
    change.notes[to + name.substr(from.size())] = find_note(db, channel, name);
    db.execute("DELETE FROM channel_notes WHERE project = ?1 AND channel = ?2 AND name = ?3", channel, name);
  }
  change_outbox(db, channel, change);
}

std::int64_t claims_of(Transaction& db, const std::string& channel) {
  return db.scalar<std::int64_t>("SELECT claims FROM channels WHERE project = ?1 AND name = ?2", channel).value_or(0);
}

void add_claim(Transaction& db, const std::string& channel) {
  db.execute("UPDATE channels SET claims = claims + 1 WHERE project = ?1 AND name = ?2", channel);
}

void change_outbox(Transaction& db, const std::string& channel, const OutboxChange& change) {
  static const auto save_channel = channel_columns.upsert("channels", 1);
  static const auto save_note = Columns{"channel, name, content"}.upsert("channel_notes", 2);
  if (change.channel) db.execute_tied(save_channel, channel_fields(*change.channel));
  if (change.delivered)
    db.execute("UPDATE channels SET last_delivery = ?3 WHERE project = ?1 AND name = ?2", channel, *change.delivered);
  for (const auto& task : change.added) add_task(db, channel, task);
  for (const auto& task : change.changed)
    db.execute("UPDATE tasks SET attempts = ?4, not_before = ?5 WHERE project = ?1 AND channel = ?2 AND id = ?3",
               channel, task.id, task.attempts, task.not_before);
  for (const auto& task : change.done)
    db.execute("DELETE FROM tasks WHERE project = ?1 AND channel = ?2 AND id = ?3", channel, task.id);
  for (const auto& [name, content] : change.notes) db.execute(save_note, channel, name, content);
}

}  // namespace deflake::storage
