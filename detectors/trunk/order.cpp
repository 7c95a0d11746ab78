#include "detectors/trunk/order.hpp"

namespace deflake::detectors {

std::optional<std::string> rein_in_time(Run& run) {
  const auto ahead = run.time - run.received;
  run.time = std::min(run.time, run.received);
  if (ahead < std::chrono::minutes{5}) return std::nullopt;
  return fmt::format("Its 'time' is {} ahead of the server's clock, so it counts as of now. Check both clocks",
                     describe_span(ahead));
}

std::int64_t place_of_new_commit(const Run& run, std::span<const std::int64_t> ancestors, std::int64_t last_place) {
  const auto place_at = [](TimePoint time) -> std::int64_t { return time.time_since_epoch().count(); };
  auto place = std::max<std::int64_t>(place_at(run.time), std::ssize(ancestors) + 1);
  // Only a server whose clock ran ahead has given out places that lie ahead, and trunk has gone on since.
  if (last_place > place_at(run.received) && run.received - run.time < std::chrono::hours{1}) place = last_place + 1;
  for (std::int64_t distance = 1; distance <= std::ssize(ancestors); ++distance)
    place = std::max(place, ancestors[distance - 1] + distance);
  return place;
}

}  // namespace deflake::detectors
