#include "bot/worker.hpp"

#include <spdlog/spdlog.h>

#include "detectors/trackers/retries.hpp"
#include "service/database.hpp"

namespace deflake::bot {

Worker::Worker(const ProjectContext& context, Sender& its_sender, std::string name, std::string note_prefix,
               bool from_the_start)
    : project{context}, sender{its_sender}, outbox{context.service,        context.name,   std::move(name),
                                                   std::move(note_prefix), from_the_start, wall_clock()} {}

bool Worker::work(std::vector<Task>& tasks, TimePoint now) {
  const bool has_looked = look_around(now);
  const auto due = outbox.due(now);
  if (due.empty()) return has_looked;
  tasks = choose(due);
  for (auto& task : tasks) ++task.attempts;
  outbox.change({.changed = tasks});
  perform(tasks);
  return true;
}

void Worker::note_error(const DeliveryError& error, const Channel& channel, const std::vector<Task>& tasks) const {
  const auto change = detectors::after_delivery_error(error, channel, tasks, keeps_order(), wall_clock());
  spdlog::warn("project {}, channel {}: {}", project.name, channel.name, change.channel->last_error);
  outbox.change(change);
}

bool Worker::step() {
  const auto now = wall_clock();
  outbox.create_if_missing(now);
  outbox.claim();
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
  const auto deliveries = sender.deliveries;
  try {
    if (!work(tasks, now)) return false;
  } catch (const service::DatabaseError&) {
    throw;
  } catch (const DeliveryError& error) {
    return note_error(error, channel, tasks), false;
  } catch (const std::exception& error) {
    return note_error(DeliveryError{fmt::format("An answer was not as expected: {}", error.what())}, channel, tasks),
           false;
  }
  channel.failures = 0;
  channel.last_success = wall_clock();
  outbox.change({.channel = channel,
                 .done = tasks,
                 .delivered = sender.deliveries > deliveries ? channel.last_success : std::nullopt});
  return true;
}

}  // namespace deflake::bot
