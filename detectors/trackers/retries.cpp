#include "detectors/trackers/retries.hpp"

#include <utility>

#include "util/text.hpp"

namespace deflake::detectors {
namespace {

Duration doubling_pause(std::int64_t errors, Duration most) {
  return std::min<Duration>(std::chrono::seconds{1LL << std::clamp<std::int64_t>(errors - 1, 0, 20)}, most);
}

}  // namespace

OutboxChange after_delivery_error(const DeliveryError& error, Channel channel, const std::vector<Task>& tasks,
                                  bool keeps_order, TimePoint now) {
  using namespace std::chrono_literals;
  const bool whole = error.reach == DeliveryError::Reach::channel || tasks.empty();
  channel.last_error = shorten(error.what(), 500);
  channel.last_error_time = now;
  if (whole) {
    const auto soonest = now + doubling_pause(++channel.failures, 5min);
    channel.paused_until = std::clamp<TimePoint>(error.not_before, soonest, now + 24h);
  }
  OutboxChange change;
  for (auto task : tasks) {
    if (!whole || (task.attempts >= 3 && !keeps_order))
      task.not_before = std::max(now, channel.paused_until) + doubling_pause(task.attempts, 1h);
    if (!whole) task.not_before = std::clamp<TimePoint>(error.not_before, task.not_before, now + 24h);
    // What the other side keeps refusing is given up in the end. An outage never loses anything.
    (!whole && now - task.created > std::chrono::weeks{1} ? change.done : change.changed).push_back(std::move(task));
  }
  if (!change.done.empty()) channel.last_error = "Given up after a week: " + channel.last_error;
  change.channel = std::move(channel);
  return change;
}

std::optional<TimePoint> time_of_next_write(std::vector<TimePoint> writes, std::size_t limit_an_hour, Urgency urgency,
                                            TimePoint now) {
  const auto limit = urgency == Urgency::full ? limit_an_hour : limit_an_hour / 2;
  if (writes.size() < limit) return std::nullopt;
  std::ranges::sort(writes, std::greater{});
  const auto free = writes[limit - 1] + std::chrono::hours{1};
  return free > now ? std::optional{free} : std::nullopt;
}

}  // namespace deflake::detectors
