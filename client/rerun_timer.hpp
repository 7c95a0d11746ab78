#pragma once

#include "client/invocation.hpp"
#include "client/session.hpp"

namespace deflake::client {

// The time limit of one rerun, which starts now.
class RerunTimer {
 public:
  // `results` are the first invocation's. A limit that is `given` holds as it is.
  RerunTimer(const runners::Selection& selection, const Invocation& first, const Report& results, Judge& judge,
             double given);

  // A test may fail much sooner than it passes, so the server is asked for its history before time is called.
  bool is_up();
  double limit() const { return limit_; }

 private:
  Clock::time_point start_ = Clock::now();
  double limit_;
  std::function<double()> by_history_;
};

}  // namespace deflake::client
