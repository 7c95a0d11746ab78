#pragma once

#include "model/trackers/outbox.hpp"

namespace deflake::detectors {

// How long a channel and the tasks that it was doing wait after an error, and which are given up. Unless the channel
// `keeps_order`, a task that fails again and again lets others go first.
OutboxChange after_delivery_error(const DeliveryError& error, Channel channel, const std::vector<Task>& tasks,
                                  bool keeps_order, TimePoint now);

// Lesser writes, such as comments on pull requests, get only half of what a forge allows, so that the rest is there for
// statuses and issues.
enum class Urgency { lesser, full };

// When an account that has made these writes may make another, unless that is now.
std::optional<TimePoint> time_of_next_write(std::vector<TimePoint> writes, std::size_t limit_an_hour, Urgency urgency,
                                            TimePoint now);

}  // namespace deflake::detectors
