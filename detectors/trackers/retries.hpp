#pragma once

#include "model/trackers/outbox.hpp"

namespace deflake::detectors {

// How long a channel and the tasks that it was doing wait after an error, and which are given up. Unless the channel
// `keeps_order`, a task that fails again and again lets others go first.
OutboxChange after_delivery_error(const DeliveryError& error, Channel channel, const std::vector<Task>& tasks,
                                  bool keeps_order, TimePoint now);

}  // namespace deflake::detectors
