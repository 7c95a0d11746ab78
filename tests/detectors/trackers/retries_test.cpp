#include "detectors/trackers/retries.hpp"

#include <chrono>
#include <cstdint>
#include <vector>

#include "tests/support/catch.hpp"

namespace deflake::detectors::retries_test {

using namespace std::chrono_literals;
using Reach = DeliveryError::Reach;

constexpr TimePoint now{1000h};

TEST_CASE("a channel's pause doubles up to five minutes, or is what was asked for, up to a day") {
  struct Case {
    std::int64_t earlier_errors;
    Duration asked, pause;
  };
  for (const auto& [earlier_errors, asked, pause] : std::vector<Case>{
           {0, 0s, 1s},
           {1, 0s, 2s},
           {8, 0s, 256s},
           {9, 0s, 5min},
           {1000, 0s, 5min},
           {0, 1h, 1h},
           {8, 1s, 256s},
           {0, 25h, 24h},
       }) {
    CAPTURE(earlier_errors, asked.count());
    const DeliveryError error{"No answer", Reach::channel, now + asked};
    const auto channel = after_delivery_error(error, {.failures = earlier_errors}, {}, false, now).channel.value();
    CHECK((channel.paused_until - now).count() == pause.count());
    CHECK(channel.failures == earlier_errors + 1);
    CHECK(channel.last_error == "No answer");
  }
}

TEST_CASE("a task that is refused, or keeps meeting errors, lets others go first") {
  struct Case {
    Reach reach;
    std::int64_t attempts;
    bool keeps_order;
    Duration wait;
  };
  for (const auto& [reach, attempts, keeps_order, wait] : std::vector<Case>{
           {Reach::task, 1, true, 1s},
           {Reach::task, 3, false, 4s},
           {Reach::task, 13, false, 1h},
           {Reach::channel, 2, false, 0s},
           {Reach::channel, 3, false, 1s + 4s},  // The channel's pause, and then its own.
           {Reach::channel, 3, true, 0s},
       }) {
    CAPTURE(attempts, keeps_order);
    const Task task{.created = now, .not_before = now, .attempts = attempts};
    const auto change = after_delivery_error(DeliveryError{"No", reach}, {}, {task}, keeps_order, now);
    CHECK((change.changed.at(0).not_before - now).count() == wait.count());
    CHECK((change.channel->paused_until > now) == (reach == Reach::channel));
  }
}

TEST_CASE("what is refused for a week is given up, but an outage loses nothing") {
  const auto after = [](Reach reach, Duration age) {
    return after_delivery_error(DeliveryError{"No", reach}, {}, {Task{.created = now - age}}, false, now);
  };
  CHECK(after(Reach::task, 168h).done.empty());
  CHECK(after(Reach::task, 168h + 1ms).done.size() == 1);
  CHECK(after(Reach::task, 168h + 1ms).channel->last_error == "Given up after a week: No");
  CHECK(after(Reach::channel, 900h).done.empty());
}

}  // namespace deflake::detectors::retries_test
