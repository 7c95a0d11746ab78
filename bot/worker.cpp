#include "bot/worker.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "service/database.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

using std::chrono::seconds;

constexpr std::chrono::days patience{7};

seconds backoff(std::int64_t failures, seconds most) {
  return std::min(seconds{1LL << std::clamp<std::int64_t>(failures - 1, 0, 20)}, most);
}

}  // namespace

Worker::Worker(Workplace workplace, std::string name, std::string note_prefix, bool from_the_start)
    : place{std::move(workplace)}, outbox{place.service,          place.project,  std::move(name),
                                          std::move(note_prefix), from_the_start, wall_clock()} {}

bool Worker::work(std::vector<Task>& tasks, TimePoint now) {
  if (look_around(now)) return true;
  const auto due = outbox.due(now);
  if (due.empty()) return false;
  tasks = choose(due);
  for (auto& task : tasks) ++task.attempts;
  outbox.change({.changed = tasks});
  perform(tasks);
  return true;
}

void Worker::note_trouble(const Trouble& trouble, Channel channel, const std::vector<Task>& tasks) const {
  const auto now = wall_clock();
  const bool whole = trouble.reach == Trouble::Reach::channel || tasks.empty();
  channel.last_error = shorten(trouble.what(), 500);
  channel.last_error_time = now;
  if (whole)
    channel.paused_until = std::clamp<TimePoint>(trouble.not_before, now + backoff(++channel.failures, seconds{300}),
                                                 now + std::chrono::days{1});
  OutboxChange change;
  for (auto task : tasks) {
    if (!whole || (task.attempts >= 3 && !keeps_order()))
      task.not_before = std::max(now, channel.paused_until) + backoff(task.attempts, seconds{3600});
    // What the other side keeps refusing is given up in the end. An outage never loses anything.
    (!whole && now - task.created > patience ? change.done : change.changed).push_back(std::move(task));
  }
  if (!change.done.empty()) channel.last_error = "Given up after a week: " + channel.last_error;
  spdlog::warn("project {}, channel {}: {}", place.project, channel.name, channel.last_error);
  change.channel = std::move(channel);
  outbox.change(change);
}

bool Worker::step() {
  outbox.claim();
  const auto now = wall_clock();
  const auto before = outbox.channel();
  auto channel = before;
  OutboxChange planned;
  plan(channel, planned, now);
  if (!planned.added.empty() || !planned.notes.empty() || channel.last_decision != before.last_decision ||
      channel.last_run != before.last_run) {
    planned.channel = channel;
    outbox.change(planned);
  }
  if (now < channel.paused_until) return false;

  std::vector<Task> tasks;
  try {
    if (!work(tasks, now)) return false;
  } catch (const service::DatabaseError&) {
    throw;
  } catch (const Trouble& trouble) {
    return note_trouble(trouble, channel, tasks), false;
  } catch (const std::exception& error) {
    return note_trouble(Trouble{fmt::format("An answer was not as expected: {}", error.what())}, channel, tasks), false;
  }
  channel.failures = 0;
  channel.last_success = wall_clock();
  outbox.change({.channel = channel, .done = tasks});
  return true;
}

}  // namespace deflake::bot
